package format

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/tidemark/tidemark/runtime/harness"
)

func (s Settings) in(encoding string) Settings {
	s.Encoding = encoding
	return s
}

func encodeIn(t testing.TB, encoding, text string) string {
	t.Helper()
	charset, err := htmlindex.Get(encoding)
	if err == nil {
		text, err = charset.NewEncoder().String(text)
	}
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestEveryEncodingIsReadAndResumed(t *testing.T) {
	for encoding, word := range map[string]string{
		"utf-8": "é😀\ufffd", "windows-1252": "é€", "cp1252": "é€", "latin1": "ñ", "KOI8-R": "да", "gbk": "北京亅", "gb2312": "北京", "gb18030": "😀北\ufffd",
		"Big5": "許功蓋", "Shift_JIS": "表ポｱ", "EUC-JP": "日本", "ISO-2022-JP": "日本語", "EUC-KR": "한국", "utf-16le": "😀\ufffdĊ", "UTF-16BE": "😀\ufffdĊ",
	} {
		t.Run(encoding, func(t *testing.T) {
			long := strings.Repeat(word, 400)
			var want []string
			for n, k := range []string{word, long, word} {
				want = append(want, fmt.Sprintf(`{"k":"%s","n":%d}`, k, n))
			}
			csv, lines := settings("csv", "k string from "+word, "n int").in(encoding), settings("lines", "k string", "n int").in(encoding)
			lines.Pattern = `(?P<k>.*)\|(?P<n>\d)`
			rows := word + "|0\r\n" + long + "|1\n" + word + "|2"
			wantRows(t, decode(t, csv, encodeIn(t, encoding, word+"|n\r\n"+rows)), want...)
			wantRows(t, decode(t, lines, encodeIn(t, encoding, rows)), want...)
			json := settings("json", "k string", "n int").in(encoding)
			wantRows(t, decode(t, json, encodeIn(t, encoding, "["+strings.Join(want, ",")+"]")), want...)
			chunk, _ := decodeRecords(t, compile(t, json), nil, encodeIn(t, encoding, want[0]), encodeIn(t, encoding, want[1]), "\ufeff"+want[2])
			if got := harness.Lines(compile(t, json).Schema(), chunk.Rows); !slices.Equal(got, want) {
				t.Errorf("the records gave %v", got)
			}
		})
	}
}

func TestAMarkOutranksTheEncoding(t *testing.T) {
	const text = "\ufeffk\né\nü\n"
	for _, marked := range []string{text, asUTF16(text, false), asUTF16(text, true)} {
		wantRows(t, decode(t, settings("csv", "k string").in("gbk"), marked), `{"k":"é"}`, `{"k":"ü"}`)
	}
}

func TestInvalidTextIsNeverReplaced(t *testing.T) {
	csv, json := settings("csv", "k string", "n int"), settings("json", "k string", "größe int")
	for name, c := range map[string]struct {
		s    Settings
		text string
	}{
		"value":              {csv, "k,n\ncaf\xe9,1\nb,2\n"},
		"number":             {csv, "k,n\na,1\xa0000\nb,2\n"},
		"delimiter in GBK":   {csv, "k|n\n\x81||1\nb|2\n"},
		"in a given one":     {csv.in("gbk"), "k,n\n\x81,1\nb,2\n"},
		"ASCII":              {csv.in("us-ascii"), "k,n\né,1\nb,2\n"},
		"half a pair":        {csv, asUTF16("\ufeffk,n\n", false) + "\x3d\xd8" + asUTF16(",1\n\ufffd,2\n", false)},
		"JSON value":         {json, "\n{\"k\":\"caf\xe9\"}\n{\"k\":\"b\"}\n"},
		"JSON key":           {json, "\n{\"k\":\"a\",\"gr\xf6\xdfe\":1}\n{\"k\":\"b\"}\n"},
		"line":               {settings("lines"), "\ncaf\xe9\nb\n"},
		"UTF-16 after UTF-8": {settings("lines"), "a\n" + asUTF16("bc\n", false)},
	} {
		t.Run(name, func(t *testing.T) {
			wantText(t, decode(t, c.s, c.text).Failure, "in:2", "set encoding")
			if got := decode(t, c.s.skipping(), c.text); len(got.Rows) != 1 || len(got.Skipped) != 1 {
				t.Errorf("got %+v", got)
			}
		})
	}
	wantText(t, decode(t, csv.skipping(), "k,n\ncaf\xe9,1\n").Skipped[0], `"raw":"caf\\xe9,1"`)
	wantText(t, decode(t, settings("csv", "größe int").skipping(), "gr\xf6\xdfe\n1\n").Failure, "in:1", "set encoding")
	wantText(t, decode(t, csv.skipping(), asUTF16("k,n\na,1\n", true)).Failure, "in:1", "encoding: utf-16")
	wantText(t, decode(t, json, `{"k":"\ud83d"}`).warnings, "half of a surrogate pair")
	wantRows(t, decode(t, csv, "k,n,note\na,1,caf\xe9\n"), `{"k":"a","n":1}`)
}

func TestNULsBeforeARowAreNoPartOfIt(t *testing.T) {
	hole := strings.Repeat("\x00", 2*maxRowBytes)
	for text, s := range map[string]Settings{"k\na\n": settings("csv", "k string"), `{"k":"a"}`: settings("json", "k string"), "a\n": settings("lines", "k string")} {
		wantRows(t, decode(t, s, hole[:100]+text), `{"k":"a"}`)
		wantRows(t, decodeWhole(t, s, hole+text), `{"k":"a"}`)
	}
	got := decode(t, settings("csv", "k string"), "k\na\n"+hole[:100]+"b\n")
	wantRows(t, got, `{"k":"a"}`, `{"k":"b"}`)
	wantText(t, got.warnings, "line 3 starts with NUL")
}

// The release of storage format 1 wrote these positions after each text's first row.
func TestPositionsOfFormat1Resume(t *testing.T) {
	pair := settings("csv", "k string", "v float")
	for _, c := range []struct {
		s            Settings
		text, stored string
	}{
		{pair, "k,v\r\né,1\r\nü,2\r\n", "0b03012c0200"},
		{pair.in("windows-1252"), "\ufeffk,v\né,1\nü,2\n", "0c03012c0200"},
		{pair, asUTF16("\ufeffk,v\r\n😀,1\r\nü,2\r\n", false), "1803022c0200"},
		{pair, asUTF16("\ufeffk,v\n😀,1\nü,2\n", true), "1403032c0200"},
		{pair, asUTF16("k,v\né,1\nü,2\n", false), "1003022c0200"},
		{pair.in("windows-1252"), "k,v\n\xe9,1\n\xfc,2\n", "0803012c0200"},
		{pair, "k;v\né;1.234\nü;2.000\n", "0d03013b0210"},
		{exploding("r", "k string", "v float"), asUTF16(`{"r":[{"k":"é","v":1},{"k":"ü","v":2}]}`, false), "00010200000001"},
	} {
		stored, _ := hex.DecodeString(c.stored)
		at, err := ParsePosition(stored)
		if err != nil {
			t.Fatal(err)
		}
		d := open(t, compile(t, c.s), strings.NewReader(c.text), at)
		if wantRows(t, drain(t, d, 10), `{"k":"ü","v":2}`); d.Position().Offset != int64(len(c.text)) {
			t.Errorf("%q ended at %d", c.text, d.Position().Offset)
		}
	}
}
