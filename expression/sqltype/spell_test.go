package sqltype

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestFloatsAreSpeltAsJava17Does(t *testing.T) {
	for value, want := range map[float64]string{
		1: "1.0", -0.5: "-0.5", 1e7: "1.0E7", 1e-3: "0.001", 1.5e-4: "1.5E-4", 12345678.9: "1.23456789E7", 2e23: "1.9999999999999998E23",
		1e23: "9.999999999999999E22", 4.9e-324: "4.9E-324", 1 << 53: "9.007199254740992E15", math.Inf(-1): "-Infinity",
	} {
		if got := string(AppendDouble(nil, value)); got != want {
			t.Errorf("the DOUBLE %v is spelt %s, want %s", value, got, want)
		}
	}
	for value, want := range map[float64]string{0.1: "0.1", 2e23: "2.0E23", 1.4e-45: "1.4E-45", 1 << 31: "2.14748365E9", 1 << 53: "9.0071993E15", 1e10: "1.0E10"} {
		if got := string(AppendFloat(nil, value)); got != want {
			t.Errorf("the FLOAT %v is spelt %s, want %s", value, got, want)
		}
	}
}

func TestASpeltFloatReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		double, float := math.Float64frombits(random.Uint64()), float64(math.Float32frombits(random.Uint32()))
		if back, _ := strconv.ParseFloat(string(AppendDouble(nil, double)), 64); back != double && !math.IsNaN(double) {
			t.Fatalf("the DOUBLE %v reads back as %v", double, back)
		}
		if back, _ := strconv.ParseFloat(string(AppendFloat(nil, float)), 32); back != float && !math.IsNaN(float) {
			t.Fatalf("the FLOAT %v reads back as %v", float, back)
		}
	}
}
