package format

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
)

func TestMarksAreTheSameByWordAndByVector(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		var text blockText
		alphabet := []string{"abcdefgh1,\n", ",", "a;\t\x00\x1f \x7f", "ab,\xac\x80\xff"}[random.IntN(4)]
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		length, delimiter := []int{0, 64, maxBlockBytes, random.IntN(maxBlockBytes)}[random.IntN(4)], ",;\t"[random.IntN(3)]
		var got, want startList
		count, ascii := findMarks(&text, length, delimiter, &got)
		wantCount, wantASCII := findMarksByWord(&text, length, delimiter, &want)
		if ascii != wantASCII || !slices.Equal(got[:count], want[:wantCount]) {
			t.Fatalf("they differ on %d bytes of %q", length, alphabet)
		}
	}
}

// transcript is all that a reader gave, however it was cut into chunks.
type transcript struct {
	rows, bad  []string
	warnings   map[string]string
	passedOver int
	failure    string
	end        Position
}

func transcribe(read func(int) (operator.Chunk, error), position func() Position, f *Format) transcript {
	all := transcript{warnings: map[string]string{}}
	writer, badWriter := batch.NewJSONWriter(f.Schema()), batch.NewJSONWriter(operator.ErrorsOutput.Schema)
	for {
		chunk, err := read(7)
		if err != nil {
			all.failure = err.Error()
			return all
		}
		for row := 0; chunk.Rows != nil && row < chunk.Rows.Len; row++ {
			all.rows = append(all.rows, fmt.Sprintf("%d %s", chunk.Rows.Line(row), writer.AppendRow(nil, chunk.Rows, row)))
		}
		for row := 0; chunk.Errors != nil && row < chunk.Errors.Len; row++ {
			all.bad = append(all.bad, string(badWriter.AppendRow(nil, chunk.Errors, row)))
		}
		all.passedOver += chunk.PassedOver
		if maps.Copy(all.warnings, chunk.Warnings); chunk.Ended {
			all.end = position()
			return all
		}
	}
}

func TestParallelGivesWhatOneDecoderDoes(t *testing.T) {
	for name, test := range map[string]struct {
		settings     Settings
		first, usual string
		odd          []string
	}{
		"csv": {settings("csv", "a string", "n float"), "a;n\n", "k%d;1\n", []string{
			"\"x\ny;1\nz;2\n\";3\n", "\n", "k;bad\n", "k;1,5\n", "k;2\r\n", "k;2\r", "a;n\n", "k;1;\n", "\xe9;1\n", "\"open;1\n", ";\n", "sum;1\n", "-----\n",
		}},
		"json": {settings("json", "a string", "n int"), "", `{"a":"k","n":%d}` + "\n", []string{
			"{\"a\":\n\"k\",\n\"n\":\n1}\n", "[\n", "]\n", "{\"n\":\"x\"}\n", "\n", "{\"other\":[\n{\"n\":1}\n,\n{\"n\":2}\n]}\n", "{\n", "{\"N\":5}\n", "```\n",
		}},
		"spelling": {settings("json", "a string", "note int"), "", `{"A":"k%d"}` + "\n", []string{"{\"a\":\"x\"}\n", "{\"notes\":1}\n", "{\"note\":1}\n"}},
		"nested": {settings("json", "v list<struct<note: decimal(5,1), b: bytes>>", "n int from log.n"), "", `{"v":[{"Note":%d,"b":"AA=="},null],"log":"{\"n\":1}"}` + "\n", []string{
			`{"v":[{"note":1},{"note":0.25}]}` + "\n", `{"v":[{"note":"1,5"}]}` + "\n", `{"log":"{\"n"}` + "\n", "{}\n",
		}},
		"cells":   {settings("csv", "a string", "v struct<q: date>", "n decimal(30,2)"), "a,v,n\n", `"","{""Q"":""2026-03-01""}",%d.5` + "\n", []string{`,"{""q"":null}",1` + "\n", "k,[],1\n"}},
		"explode": {exploding("items", "n int"), "", `{"items":[{"n":%d},{"n":2},{"n":3}]}` + "\n", []string{"{\"items\":[]}\n", "{\"items\":[{\"n\":\"x\"}]}\n"}},
	} {
		guessed := 0
		for seed := range uint64(60) {
			random := rand.New(rand.NewPCG(seed, 0))
			text, rarity := test.first, 5+random.IntN(300)
			for row := range 600 {
				if text += fmt.Sprintf(test.usual, row); random.IntN(rarity) == 0 {
					text += test.odd[random.IntN(len(test.odd))]
				}
			}
			test.settings.OnError.OnError = []string{"skip", "skip", "fail"}[seed%3]
			f := compile(t, test.settings)
			one := open(t, f, strings.NewReader(text), Position{})
			many, err := f.OpenParallel(one.name, strings.NewReader(text), int64(len(text)), Position{}, func() int { return 1 + random.IntN(4) })
			if err != nil {
				t.Fatal(err)
			}
			many.spanBytes, many.guessFrom = 100, 100
			got := transcribe(func(limit int) (operator.Chunk, error) {
				defer func() { guessed += len(many.spans) }()
				return many.Read(limit)
			}, many.Position, f)
			if want := transcribe(one.Read, one.Position, f); !reflect.DeepEqual(got, want) {
				t.Fatalf("%s, seed %d: got %d rows, %q, %q, %q; want %d, %q, %q, %q", name, seed,
					len(got.rows), got.bad, got.warnings, got.failure, len(want.rows), want.bad, want.warnings, want.failure)
			}
		}
		if guessed == 0 {
			t.Errorf("%s was never decoded in parallel", name)
		}
	}
}
