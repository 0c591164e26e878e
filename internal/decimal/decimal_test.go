package decimal

import (
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
)

func randomDecimal(r *rand.Rand) Decimal {
	digits := make([]byte, 1+r.IntN([]int{3, 19, MaxDigits}[r.IntN(3)]))
	alphabet := []string{"0123456789", "09", "05", "9"}[r.IntN(4)]
	for i := range digits {
		digits[i] = alphabet[r.IntN(len(alphabet))]
	}
	n, _ := new(big.Int).SetString([]string{"", "-"}[r.IntN(2)]+string(digits), 10)
	unscaled, _ := FromBig(n)
	return Decimal{unscaled, r.IntN(1 + []int{4, MaxDigits}[r.IntN(2)])}
}

// want is the fraction's text at a scale, or empty if that has too many digits.
func want(exact *big.Rat, scale int) string {
	text := exact.FloatString(scale)
	digits := strings.TrimLeft(strings.NewReplacer("-", "", ".", "").Replace(text), "0")
	switch {
	case len(digits) > MaxDigits:
		return ""
	case digits == "":
		return strings.TrimPrefix(text, "-")
	}
	return text
}

func TestArithmeticAgreesWithFractions(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		a, b, scale := randomDecimal(r), randomDecimal(r), randomDecimal(r).Scale
		x, y := a.Rat(), b.Rat()
		check := func(operation string, exact *big.Rat) func(Int128, bool) {
			return func(unscaled Int128, fits bool) {
				got := ""
				if fits {
					got = Decimal{unscaled, scale}.String()
				}
				if got != want(exact, scale) {
					t.Fatalf("%v %s %v at scale %d is %q, want %q", a, operation, b, scale, got, want(exact, scale))
				}
			}
		}
		check("rescaled", x)(a.Rescale(scale))
		check("+", new(big.Rat).Add(x, y))(a.Add(b, scale))
		check("*", new(big.Rat).Mul(x, y))(a.Mul(b, scale))
		rounded, err := Round(a.String(), MaxDigits, scale)
		check("read", x)(rounded, err == nil)
		if y.Sign() != 0 {
			quotient := new(big.Rat).Quo(x, y)
			whole := new(big.Rat).SetInt(new(big.Int).Quo(quotient.Num(), quotient.Denom()))
			check("/", quotient)(a.Quo(b, scale))
			check("%", whole.Sub(x, whole.Mul(whole, y)))(a.Rem(b, scale))
		}
		if nearest, _ := x.Float64(); a.Compare(b) != x.Cmp(y) || a.Float64() != nearest {
			t.Fatalf("%v compares with %v as %d, and is the float %v", a, b, a.Compare(b), a.Float64())
		}
		if again, err := fromText(a.String()); again != a || err != nil {
			t.Fatalf("%v reads back as %v, %v", a, again, err)
		}
		whole, exact := a.Truncate(0)
		if whole.Big().Cmp(new(big.Int).Quo(x.Num(), x.Denom())) != 0 || exact != x.IsInt() {
			t.Fatalf("%v truncates to %v, %v", a, whole.Big(), exact)
		}
	}
}

func TestParseNeverRounds(t *testing.T) {
	for text, want := range map[string]string{
		"1.5": "1.50", "-.5": "-0.50", "+7.": "7.00", "000999.9900": "999.99", "1.25e2": "125.00", "125E-2": "1.25", "-0": "0.00", "0e999999": "0.00",
	} {
		if got, err := Parse(text, 5, 2); err != nil || (Decimal{got, 2}).String() != want {
			t.Errorf("%s is %v, %v; want %s", text, Decimal{got, 2}, err, want)
		}
	}
	for text, want := range map[string]error{
		"": ErrSyntax, ".": ErrSyntax, "-": ErrSyntax, "1e": ErrSyntax, "1,5": ErrSyntax, "NaN": ErrSyntax, " 1": ErrSyntax, //nolint:gocritic // The space is the fault.
		"1.005": ErrInexact, "1e-999999": ErrInexact, "0.0001": ErrInexact, "1000": ErrRange, "1e999999": ErrRange,
	} {
		if _, err := Parse(text, 5, 2); !errors.Is(err, want) {
			t.Errorf("%q gave %v, want %v", text, err, want)
		}
	}
}

func TestAFloatRoundsAsItIsWritten(t *testing.T) {
	if got, err := FromFloat(1.005, 5, 2); err != nil || got != FromInt64(101) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, value := range []float64{999.995, math.NaN(), math.Inf(1)} {
		if _, err := FromFloat(value, 5, 2); err == nil {
			t.Errorf("%v fits", value)
		}
	}
}
