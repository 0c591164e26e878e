package connector

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// CheckValue is for the value of a SET, whose kind is written as an option's is.
func CheckValue(kind string, value syntax.Name) { knownOption{kind: kind}.check(value) }

// check fails for a value that is not of the option's kind.
func (k knownOption) check(value syntax.Name) {
	switch k.kind {
	case "", "list":
	case "bool":
		boolOf(value)
	case "int":
		intOf(value)
	case "duration":
		Duration(value)
	case "size":
		sizeOf(value)
	default:
		if choices := strings.Split(k.kind, "|"); !slices.Contains(choices, strings.ToLower(value.Text)) {
			syntax.Fail(value.At, "%q is not one of the choices; %s", value.Text, suggest.Remedy(value.Text, choices))
		}
	}
}

// These read an option, or else its default, which it must then have.

func (o *options) text(key string) string            { return o.value(key).Text }
func (o *options) bool(key string) bool              { return boolOf(o.value(key)) }
func (o *options) duration(key string) time.Duration { return Duration(o.value(key)) }

// choice is in lower case.
func (o *options) choice(key string) string { return strings.ToLower(o.text(key)) }

func (o *options) list(key string) []string { return split(o.text(key), ";") }

// character reads an option that is one character, or returns "" if it is absent. Java's escapes, such as \t and \u0001, are read.
func (o *options) character(key string) string {
	value := o.value(key)
	text := value.Text
	if unescaped, err := strconv.Unquote(`"` + text + `"`); err == nil {
		text = unescaped
	}
	if o.has(key) && utf8.RuneCountInString(text) != 1 {
		syntax.Fail(value.At, `%q is not one character; write one such as ';', '\t' or '\u0001'`, value.Text)
	}
	return text
}

func boolOf(value syntax.Name) bool {
	if !strings.EqualFold(value.Text, "true") && !strings.EqualFold(value.Text, "false") {
		syntax.Fail(value.At, "%q is neither true nor false; write one of those", value.Text)
	}
	return strings.EqualFold(value.Text, "true")
}

func intOf(value syntax.Name) int64 {
	n, err := strconv.ParseInt(strings.TrimSpace(value.Text), 10, 64)
	if err != nil {
		syntax.Fail(value.At, "%q is not a whole number that fits a BIGINT; write one such as '1000'", value.Text)
	}
	return n
}

var sizePattern = regexp.MustCompile(`^\s*(\d+)\s*(?:b|bytes|(k|m|g|t)b?|(k)ibibytes|(m)ebibytes|(g)ibibytes|(t)ebibytes)?\s*$`)

// sizeOf reads a number of bytes. As in Flink, a kb is 1024.
func sizeOf(value syntax.Name) int64 {
	if parts := sizePattern.FindStringSubmatch(strings.ToLower(value.Text)); parts != nil {
		shift := map[string]int{"k": 10, "m": 20, "g": 30, "t": 40}[strings.Join(parts[2:], "")]
		if count, err := strconv.ParseInt(parts[1], 10, 64); err == nil && count <= math.MaxInt64>>shift {
			return count << shift
		}
	}
	syntax.Fail(value.At, "%q is not a size; write one such as '512kb' or '128MB'", value.Text)
	return 0
}

// split cuts a list at some marks, but not within an item that is in quotes.
func split(text, marks string) (items []string) {
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		item, from := "", 0
		if quote := text[:1]; (quote == "'" || quote == `"`) && strings.Contains(text[1:], quote) {
			from = strings.Index(text[1:], quote) + 2
		}
		if end := strings.IndexAny(text[from:], marks); end < 0 {
			item, text = text, ""
		} else {
			item, text = strings.TrimSpace(text[:from+end]), text[from+end+1:]
		}
		if from > 0 && from == len(item) {
			items = append(items, item[1:from-1])
		} else if item != "" {
			items = append(items, item)
		}
	}
	return items
}
