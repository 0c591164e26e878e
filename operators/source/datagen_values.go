package source

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/decimal"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
)

// draws gives the random numbers of one value.
type draws struct {
	state uint64
	// seq is the row's number, and now the clock in milliseconds.
	seq, now int64
	scratch  []byte
}

func (d *draws) next() uint64 {
	d.state += goldenGamma
	return mix(d.state)
}

func (d *draws) between(least, greatest int64) int64 {
	count := uint64(greatest-least) + 1
	if count == 0 {
		return int64(d.next())
	}
	above, _ := bits.Mul64(d.next(), count)
	return least + int64(above)
}

// share is from 0 up to but not 1.
func (d *draws) share() float64 { return float64(d.next()>>11) / (1 << 53) }

// maker appends values, of about this many bytes at most.
type maker struct {
	make  func(to *batch.Column, d *draws)
	bytes int
}

func intMaker(value func(d *draws) int64) maker {
	return maker{func(to *batch.Column, d *draws) { to.AppendInt(value(d)) }, 8}
}

// only refuses the settings that are given and are not among some.
func (c madeColumn) only(what string, at operator.SettingPath, allowed ...string) error {
	for _, setting := range []struct {
		name  string
		given bool
	}{
		{"start", c.Start != nil}, {"end", c.End != nil}, {"min", c.Min != ""}, {"max", c.Max != ""}, {"max_past", c.MaxPast != nil},
		{"length", c.Length != nil}, {"vary_length", c.VaryLength}, {"null_rate", c.NullRate != 0}, {"parts", c.Parts != nil},
	} {
		if setting.given && !slices.Contains(allowed, setting.name) {
			return within(at, setting.name).Errorf("this does not apply to %s; remove it", what)
		}
	}
	return nil
}

func within(at operator.SettingPath, names ...string) operator.SettingPath {
	return slices.Concat(at, names)
}

func (c madeColumn) sequence(t sqltype.Type, at operator.SettingPath) (maker, error) {
	if c.Start == nil || c.End == nil || *c.End < *c.Start {
		return maker{}, at.Errorf("a sequence needs a start, and an end that is not before it; give both")
	}
	start, fits := *c.Start, func(int64) bool { return true }
	var add func(to *batch.Column, n int64)
	switch {
	case t.IsInteger():
		add, fits = (*batch.Column).AppendInt, func(n int64) bool { return n <= format.Greatest(&t) && n >= -format.Greatest(&t)-1 }
	case t.Kind == sqltype.Decimal:
		digits := func(n int64) (batch.Int128, bool) { return decimal.FromInt64(n).Mul(decimal.Pow10(t.Scale)) }
		add = func(to *batch.Column, n int64) { value, _ := digits(n); to.AppendUnscaled(value) }
		fits = func(n int64) bool { value, ok := digits(n); return ok && value.Fits(t.Precision) }
	case t.Kind == sqltype.Float:
		add = func(to *batch.Column, n int64) { to.AppendFloat(float64(float32(n))) }
	case t.Kind == sqltype.Double:
		add = func(to *batch.Column, n int64) { to.AppendFloat(float64(n)) }
	case t.IsText():
		add = func(to *batch.Column, n int64) { to.AppendText(strconv.AppendInt(make([]byte, 0, 20), n, 10)) }
	case t.IsBytes():
		add = func(to *batch.Column, n int64) {
			to.AppendText(binary.BigEndian.AppendUint64(make([]byte, 0, 8), uint64(n)))
		}
	default:
		return maker{}, at.Errorf("there is no sequence of %s; make one of BIGINT, and compute this from it", t.Name())
	}
	if !fits(start) || !fits(*c.End) {
		return maker{}, at.Errorf("the sequence from %d to %d does not fit the type %s; shorten it, or use a wider type", start, *c.End, t.Name())
	}
	return maker{func(to *batch.Column, d *draws) { add(to, start+d.seq) }, 24}, c.only("a sequence", at, "start", "end")
}

func (c madeColumn) random(t sqltype.Type, at operator.SettingPath) (m maker, err error) {
	var allowed []string
	switch {
	case t.IsNumber() || t.IsInterval():
		m, err = c.number(t, at)
		allowed = []string{"min", "max"}
	case t.IsText() || t.IsBytes():
		m, err = c.text(t, at)
		allowed = []string{"length", "vary_length"}
	case t.IsNested():
		if m, err = c.nested(t, at); t.Kind != sqltype.Row {
			allowed = []string{"length"}
		}
		allowed = append(allowed, "parts")
	case t.IsTimestamp():
		past := cmp.Or(c.MaxPast, new(time.Duration(0))).Milliseconds()
		if m, allowed = intMaker(func(d *draws) int64 { return (d.now - d.between(0, past)) * 1000 }), []string{"max_past"}; past < 0 {
			err = within(at, "max_past").Errorf("this cannot be negative; use 0s or more")
		}
	case t.Kind == sqltype.Date:
		m = intMaker(func(d *draws) int64 { return d.now * 1000 / eventtime.Day })
	case t.Kind == sqltype.Time:
		m = intMaker(func(d *draws) int64 { return d.now / 1000 * 1e6 % eventtime.Day })
	default:
		m = intMaker(func(d *draws) int64 { return d.between(0, 1) })
	}
	switch err = cmp.Or(err, c.only("a random "+t.Name(), at, append(allowed, "null_rate")...)); {
	case err != nil || c.NullRate == 0:
		return m, err
	case c.NullRate < 0 || c.NullRate > 1 || t.NotNull:
		return m, within(at, "null_rate").Errorf("the share of nulls is from 0 to 1, and is 0 for a type that is NOT NULL; correct it")
	}
	value := m.make
	return maker{func(to *batch.Column, d *draws) {
		if d.share() < c.NullRate {
			to.AppendNull()
		} else {
			value(to, d)
		}
	}, m.bytes}, nil
}

// bounds reads min and max, or takes these.
func bounds[T any](c madeColumn, t sqltype.Type, at operator.SettingPath, least, greatest T, compare func(a, b T) int, parse func(string) (T, bool)) (_, _ T, err error) {
	read := func(name, text string, usual T) T {
		value, ok := parse(strings.TrimSpace(text))
		if text == "" {
			return usual
		} else if !ok {
			err = cmp.Or(err, within(at, name).Errorf("%q is not a value of the type %s; correct it", text, t.Name()))
		}
		return value
	}
	if least, greatest = read("min", c.Min, least), read("max", c.Max, greatest); err == nil && compare(least, greatest) > 0 {
		err = at.Errorf("the least value is above the greatest; give both min and max, in that order")
	}
	return least, greatest, err
}

func (c madeColumn) number(t sqltype.Type, at operator.SettingPath) (maker, error) {
	switch t.Kind {
	case sqltype.Decimal:
		return c.decimal(t, at)
	case sqltype.Float, sqltype.Double:
		size, most := 64, math.MaxFloat64
		if t.Kind == sqltype.Float {
			size, most = 32, math.MaxFloat32
		}
		least, greatest, err := bounds(c, t, at, 0, most, cmp.Compare, func(text string) (float64, bool) {
			value, err := strconv.ParseFloat(text, size)
			return value, err == nil && math.Abs(value) <= most
		})
		return maker{func(to *batch.Column, d *draws) {
			share := d.share()
			value := min(max(float64(least*(1-share))+float64(greatest*share), least), greatest)
			if size == 32 {
				value = float64(float32(value))
			}
			to.AppendFloat(value)
		}, 8}, err
	default:
	}
	// Intervals are given in months or milliseconds.
	lowest, most, scale := -format.Greatest(&t)-1, format.Greatest(&t), int64(1)
	switch t.Kind {
	case sqltype.MonthInterval:
		lowest, most = 0, 9999*12
	case sqltype.DayInterval:
		lowest, most, scale = 0, 9999*365*eventtime.Day/1000, 1000
	default:
	}
	least, greatest, err := bounds(c, t, at, lowest, most, cmp.Compare, func(text string) (int64, bool) {
		value, err := strconv.ParseInt(text, 10, 64)
		return value, err == nil && value >= -most-1 && value <= most
	})
	return intMaker(func(d *draws) int64 { return d.between(least, greatest) * scale }), err
}

// decimal keeps bounds that are beyond the type within it, as Flink does.
func (c madeColumn) decimal(t sqltype.Type, at operator.SettingPath) (maker, error) {
	most, _ := decimal.Pow10(t.Precision).Add(decimal.FromInt64(-1))
	least, greatest, err := bounds(c, t, at, batch.Int128{}, most, batch.Int128.Compare, func(text string) (batch.Int128, bool) {
		if value, err := decimal.Round(text, t.Precision, t.Scale); err == nil {
			return value, true
		}
		value, err := strconv.ParseFloat(text, 64)
		if value < 0 {
			return most.Neg(), err == nil
		}
		return most, err == nil && value > 0
	})
	if t.Column().Layout() == batch.InInts {
		return intMaker(func(d *draws) int64 { return d.between(int64(least.Low), int64(greatest.Low)) }), err
	}
	count := new(big.Int).Sub(greatest.Big(), least.Big())
	count.Add(count, big.NewInt(1))
	return maker{func(to *batch.Column, d *draws) {
		value := batch.Int128{Low: d.next(), High: int64(d.next() >> 1)}.Big()
		digits, _ := decimal.FromBig(value.Add(value.Rsh(value.Mul(value, count), 127), least.Big()))
		to.AppendUnscaled(digits)
	}, 16}, err
}
