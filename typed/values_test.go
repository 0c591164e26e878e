package typed_test

import (
	"testing"
	"time"

	"github.com/tidemark/tidemark"
	"github.com/tidemark/tidemark/operator"
	. "github.com/tidemark/tidemark/operatortest"
	"github.com/tidemark/tidemark/typed"
)

var money = typed.MustDecimal

type customer struct {
	Country string
	Path    []int
}

type purchase struct {
	Customer customer
	Day      typed.Date
	Prices   map[string]typed.Decimal
}

type billing struct {
	Rate typed.Decimal `setting:"rate"`
}

func (s billing) Build(b *typed.Builder) error {
	type tax struct {
		Day typed.Date
		Due typed.Decimal `columntype:"decimal(6,2)"`
	}
	type bill struct {
		Customer customer
		Taxes    []tax
		Seal     typed.Bytes
	}
	bills, key := typed.NewOutput[bill](b, ""), typed.NewKey[struct{ Customer customer }](b)
	totals := typed.NewMap[typed.Date, typed.Decimal](b, "totals")
	due := typed.NewTimer(b, "due", func(c *typed.Context) error {
		made := bill{Customer: key.Get(c).Customer, Seal: typed.Bytes{0xff}}
		for day, total := range totals.All(c) {
			made.Taxes = append(made.Taxes, tax{day, total.Mul(s.Rate).Round(2, typed.RoundHalfEven)})
		}
		bills.Emit(c, made)
		return nil
	})
	typed.Handle(b, "input", func(c *typed.Context, p purchase) error {
		total, _ := totals.Get(c, p.Day)
		for _, price := range p.Prices {
			total = total.Add(price)
		}
		totals.Set(c, p.Day, total)
		due.Set(c, At(10))
		return nil
	}).KeyBy("customer")
	return nil
}

func TestNestedValuesInRowsKeysAndState(t *testing.T) {
	// It has only some of the output's fields, in another order, and no tags.
	type tax struct{ Due typed.Decimal }
	type bill struct {
		Seal     []byte
		Taxes    []tax
		Customer struct{ Path []int }
	}
	day := typed.NewDate(2026, time.March, 1)
	buy := func(path int, day typed.Date, tea string) Step {
		return Row(purchase{customer{"de", []int{1, path}}, day, map[string]typed.Decimal{"tea": money(tea), "jam": money("0.1")}}).At(At(1))
	}
	wanted := func(path int, taxes ...tax) bill {
		return bill{[]byte{0xff}, taxes, struct{ Path []int }{[]int{1, path}}}
	}
	run := func(steps ...Step) {
		Run(t, Case{Operator: typed.Operator("billing", "", billing{}), Settings: "rate: 0.05", Steps: steps})
	}
	run(buy(2, day+1, "9.9"), buy(2, day, "0.2"), buy(3, day, "1.4"), buy(2, day, "0.1"), Watermark(At(10)),
		Want(wanted(2, tax{money("0.02")}, tax{money("0.5")}), wanted(3, tax{money("0.08")})))
	run(buy(2, day, "199999.9"), Watermark(At(10)), WantError("tax.Due is 10000, which does not fit a decimal(6,2)"))
}

func TestAnEmittedDecimalNeedsItsDigits(t *testing.T) {
	type nested struct{ Purchases []purchase }
	build := func(b *typed.Builder, _ sayer) { typed.NewOutput[nested](b, "side") }
	Run(t, Case{Operator: define(build), Steps: []Step{row("a", 1, 1),
		WantError(`purchase.Prices is emitted, so it must say how many digits it has; tag it columntype:"map<string, decimal(38,9)>"`)}})
}

func TestFunctionsOfTheNewTypes(t *testing.T) {
	type input struct {
		Tiny  typed.Decimal `columntype:"decimal(38,30)"`
		Raw   typed.Bytes
		Owner customer
	}
	type arguments struct {
		Raw   []byte
		Owner *struct{ Path []int }
	}
	type sizes struct{ Raw, Path int }
	type result struct {
		Scaled, Literal, Whole, Null *typed.Decimal
		Sizes                        sizes
	}
	extensions := []operator.Extension{
		typed.Function("scaled", "", func(d typed.Decimal) (typed.Decimal, error) { return d.Mul(money("1e18")), nil }, typed.Returns("decimal(30,2)")),
		typed.Function("sizes", "", func(a arguments) (sizes, error) { return sizes{len(a.Raw), len(a.Owner.Path)}, nil }),
	}
	run := func(tiny string, last Step) {
		Run(t, Case{
			Operator: tidemark.Builtin("map"), Extensions: extensions,
			Settings: `set: {scaled: scaled(tiny), literal: scaled(0.1), whole: scaled(2), "null": scaled(nil), sizes: "sizes(raw, owner)"}`,
			Steps:    []Step{Row(input{money(tiny), typed.Bytes("abc"), customer{"de", []int{7}}}), last},
		})
	}
	run("25e-20", Want(result{new(money("0.25")), new(money("1e17")), new(money("2e18")), nil, sizes{3, 1}}))
	run("25e-21", WantError("is 0.025, which does not fit a decimal(30,2)"))
}

type takings struct{ ByItem map[string]typed.Decimal }

func (s *takings) Add(prices map[string]typed.Decimal) {
	if s.ByItem == nil {
		s.ByItem = map[string]typed.Decimal{}
	}
	for item, price := range prices {
		s.ByItem[item] = s.ByItem[item].Add(price)
	}
}
func (s *takings) Merge(other *takings)             { s.Add(other.ByItem) }
func (s *takings) Result() map[string]typed.Decimal { return s.ByItem }

func TestAnAggregateOfMapsOfDecimals(t *testing.T) {
	type prices = map[string]typed.Decimal
	type result struct{ Taken prices }
	Run(t, Case{
		Operator: tidemark.Builtin("window"), Settings: "{key: customer, tumbling: 10s, aggregate: {taken: takings(prices)}}",
		Extensions: []operator.Extension{typed.Aggregate[*takings]("takings", "")},
		Steps: []Step{
			Row(purchase{Prices: prices{"tea": money("0.1")}}).At(At(1)), Row(purchase{}).At(At(2)),
			Row(purchase{Prices: prices{"tea": money("0.2"), "jam": money("3")}}).At(At(3)),
			Watermark(At(10)), Want(result{prices{"tea": money("0.3"), "jam": money("3")}}),
		},
	})
}
