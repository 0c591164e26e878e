package format

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// The tests in this file rest on decode, which compares the fast paths with the general ones.

var oddValues = []string{
	"", " ", "\t", "\u00a0", " 7 ", "x", "é", "\xe9", "\ufeff", "true", "null", "longer than sixteen bytes",
	".", "-", "1.", "-.5", "1.2.3", "1.5", "-0.25", "1.000", "1234.567", "12345.678", "0.123456789", "1e3", "1,2", "1,234",
	"0", "-0", "-0.0", "007", "-3", "+3", "12345678", "123456789", "1234567890123456", "12345678901234567", "253402300800", "-62135596801",
	`"`, `""`, `"4"`, `" 4"`, `"a,b"`, `"1,5"`, `"1,234"`, `"a""b"`, `"\u00e9"`, "\"a\nb\"", "\r", "\n", `{"a":1}`, `[1]`,
}

var everyType = []string{"string", "int", "float", "bool", "timestamp(unix_s)", "timestamp(unix_ms)", "timestamp(unix_us)", "timestamp(unix_ns)"}

func FuzzFastPathValues(f *testing.F) {
	for _, seed := range oddValues {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		for _, columnType := range everyType {
			decode(t, settings("csv", "k string", "v "+columnType).skipping(), "k,v\na,"+value+"\n")
			decode(t, settings("json", "v "+columnType).skipping(), "{\"v\":1}\n{\"v\":"+value+"}\n")
		}
	})
}

// One odd value must not disturb the rows around it.
func TestFastPathsAmongOddRows(t *testing.T) {
	value := rapid.OneOf(rapid.Just("1"), rapid.Just("23"), rapid.Just("456"), rapid.SampledFrom(oddValues))
	rapid.Check(t, func(r *rapid.T) {
		column := func(name string) string { return name + " " + rapid.SampledFrom(everyType[:5]).Draw(r, name) }
		columns := []string{column("d"), column("a"), column("b")}
		delimiter, end := rapid.SampledFrom([]string{",", "\t", ";"}).Draw(r, "delimiter"), rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(r, "end")
		csv, json := strings.Join([]string{"a", "b", "c", "d"}, delimiter)+end, ""
		for _, row := range rapid.SliceOfN(rapid.SliceOfN(value, 4, 4), 10, 30).Draw(r, "rows") {
			csv += strings.Join(row, delimiter) + end
			json += fmt.Sprintf(`{"a":%s,"b": %s, "c":%s,"d":%s}%s`, row[0], row[1], row[2], row[3], end)
		}
		decode(t, settings("csv", columns...).skipping(), csv)
		decode(t, settings("json", columns...).skipping(), json)
	})
}

// Blocks reach their full size, and cross the ends of buffers and batches, only in a long file.
func TestFastPathOverALongFile(t *testing.T) {
	s := settings("csv", "k string", "ts timestamp(unix_ms)", "temp float", "n int").headerless().skipping()
	random := rand.New(rand.NewPCG(1, 2))
	for _, end := range []string{"\n", "\r\n"} {
		var text strings.Builder
		for row := 0; text.Len() < 2*bufferBytes; row++ {
			cells := strings.Fields(fmt.Sprintf("k%d %d %.*f %d", random.IntN(1e4), random.Int64N(1e13), random.IntN(5), random.NormFloat64()*100, random.IntN(1e3)))
			if row > 0 && random.IntN(500) == 0 {
				cells[random.IntN(len(cells))] = oddValues[random.IntN(len(oddValues))]
			}
			text.WriteString(strings.Join(cells, ",") + end)
		}
		fast, general := decodeWhole(t, s, text.String()), decodeSlowly(t, s, text.String())
		if diff := cmp.Diff(general, fast, sameOutcome); diff != "" || len(fast.Rows) < 10_000 {
			t.Errorf("%d rows (-general +fast):\n%.2000s", len(fast.Rows), diff)
		}
	}
}

func TestDecimalCommasAreLearnedInTheOrderOfTheColumns(t *testing.T) {
	got := decode(t, settings("json", "a float", "b float"), `{"b":1,"a":1}`+"\n"+`{"b":"1,5","a":"1,234"}`+"\n")
	wantText(t, got.Failure, "in:2", "decimal: comma")
}

func TestFastPathAmongQuotedRows(t *testing.T) {
	s := settings("csv", "k string", "n int", "v float", "ts timestamp(unix_s)").skipping()
	for _, end := range []string{"\n", "\r\n"} {
		rows := strings.Repeat(`"key","x",12,"-1.5","1700000000"`+end, 12)
		for _, odd := range oddValues {
			for _, row := range []string{`"%s","x",1,"2","3"`, `"k","%s",1,"2","3"`, `"k",%s,1,"2","3"`, `"k","x",%s,"2","3"`, `"k","x",1,"%s","3"`, `"k","x",1,"2","%s"`} {
				text := "k,other,n,v,ts" + end + rows + fmt.Sprintf(row, odd) + end + rows
				if diff := cmp.Diff(decodeSlowly(t, s, text), decodeWhole(t, s, text), sameOutcome); diff != "" {
					t.Fatalf("%q among quoted rows (-general +fast):\n%s", fmt.Sprintf(row, odd), diff)
				}
			}
		}
	}
}
