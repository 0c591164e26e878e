package scalar

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
	"time"
	_ "time/tzdata"
)

func randomDecimal(r *rand.Rand) Decimal {
	d := NewDecimal([]int64{0, 1, -5, 250, math.MaxInt64, math.MinInt64, r.Int64(), -r.Int64N(1e6)}[r.IntN(8)], r.IntN(24)-2)
	if r.IntN(4) == 0 {
		return d.Mul(randomDecimal(r))
	}
	return d
}

func ratOf(d Decimal) *big.Rat {
	exact, _ := new(big.Rat).SetString(d.String())
	return exact
}

func parse(t *testing.T, text string) (d Decimal) {
	t.Helper()
	if err := d.UnmarshalBinary([]byte(text)); err != nil {
		t.Fatal(err)
	}
	return d
}

func TestDecimalArithmeticMatchesBig(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		d, e := randomDecimal(r), randomDecimal(r)
		x, y := ratOf(d), ratOf(e)
		same := func(name string, got Decimal, want *big.Rat, places int) {
			// Padding the wanted text also shows that equal numbers are ==.
			if text := want.FloatString(places); got != parse(t, text) || parse(t, got.Padded(3)) != got {
				t.Fatalf("%s of %v and %v is %v, not %s", name, d, e, got, text)
			}
		}
		exact, places := d.scale+e.scale+1, r.IntN(30)
		same("the sum", d.Add(e), new(big.Rat).Add(x, y), exact)
		same("the difference", d.Sub(e), new(big.Rat).Sub(x, y), exact)
		same("the product", d.Mul(e), new(big.Rat).Mul(x, y), exact)
		same("the size", d.Abs(), new(big.Rat).Abs(x), exact)
		same("the rounding", d.Round(places, HalfUp), x, places)
		if quotient, err := d.Div(e, places, HalfUp); (err != nil) != (y.Sign() == 0) {
			t.Fatalf("%v / %v: %v", d, e, err)
		} else if err == nil {
			same("the quotient", quotient, new(big.Rat).Quo(x, y), places)
		}
		nearest, _ := x.Float64()
		if n, ok := d.Int64(); d.Compare(e) != x.Cmp(y) || d.Float64() != nearest || ok != (x.IsInt() && x.Num().IsInt64()) || ok && n != x.Num().Int64() {
			t.Fatalf("%v compares with %v, or converts, wrongly", d, e)
		}
	}
}

func TestRoundings(t *testing.T) {
	for text, want := range map[string][4]string{
		"2.345": {"2.35", "2.34", "2.34", "2.35"}, "-2.355": {"-2.36", "-2.36", "-2.35", "-2.36"},
		"0.0049": {"0.00", "0.00", "0.00", "0.01"}, "-0.0051": {"-0.01", "-0.01", "0.00", "-0.01"}, "7": {"7.00", "7.00", "7.00", "7.00"},
	} {
		for i, rounding := range []Rounding{HalfUp, HalfEven, Down, Up} {
			if got := parse(t, text).Round(2, rounding).Padded(2); got != want[i] {
				t.Errorf("rounding %d of %s is %s, not %s", rounding, text, got, want[i])
			}
		}
	}
	if got := NewDecimal(1250, 0).Round(-2, HalfEven).String(); got != "1200" {
		t.Errorf("1250 to hundreds is %s", got)
	}
}

func TestADaysStart(t *testing.T) {
	for _, c := range [][3]string{
		{"UTC", "1969-12-31", "1969-12-31T00:00:00Z"},
		{"Europe/Berlin", "2026-03-30", "2026-03-30T00:00:00+02:00"},
		{"America/Sao_Paulo", "2018-11-04", "2018-11-04T01:00:00-02:00"},
		{"Asia/Beirut", "2024-03-31", "2024-03-31T01:00:00+03:00"},
		{"America/Havana", "2024-11-03", "2024-11-03T00:00:00-04:00"},
		{"Asia/Amman", "2021-10-29", "2021-10-29T00:00:00+03:00"},
	} {
		zone, err := time.LoadLocation(c[0])
		var day Date
		if err != nil || day.UnmarshalText([]byte(c[1])) != nil || day.String() != c[1] {
			t.Fatal(c, day, err)
		}
		if got := day.Start(zone).Format(time.RFC3339); got != c[2] {
			t.Errorf("%s starts in %s at %s, not %s", day, zone, got, c[2])
		}
	}
}
