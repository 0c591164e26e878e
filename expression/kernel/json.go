package kernel

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tidemark/tidemark/batch"
)

func jsonFunctions() []*Entry {
	atPath := preparing(parsePath, readJSON)
	return []*Entry{
		function("jsonValue", "jsonValue(s, path); jsonValue(s, path, type)",
			"The value at a [path](#json-text) in JSON text, or null. Without a type it is a string, and an object or an array is compact JSON.",
			twoStrings.binds(batch.String, atPath), threeStrings.binds(rule(writtenType), atPath)),
		function("fromJSON", "fromJSON(s, type)", "JSON text as a value of a type, such as `\"struct<id: int, tags: list<string>>\"`.",
			twoStrings.gives(rule(writtenType), perRow(func(c *call, row int) { readJSON(c, row, nil) }))),
		function("toJSON", "toJSON(x)", "A value as compact JSON text.", takes(typeT).binds(batch.String, bindToJSON)),
		function("isJSON", "isJSON(s)", "Whether the text is valid JSON.", oneString.gives(batch.Bool, perRow(func(c *call, row int) {
			c.out.AppendBool(jsontext.Value(c.args[0].Text(row & c.args[0].mask)).IsValid())
		}))),
	}
}

func bindToJSON(args []Argument) (kernel, error) {
	if args[0].Type == Duration {
		return nil, errors.New("JSON has no durations; make it a number, as with .Seconds()")
	}
	return strict(buildText(func(dst []byte, c *call, row int) []byte {
		value := c.args[0]
		if at := row & value.mask; c.reserve(row, jsonNameBytes(&value.Column, at, at+1)) {
			return value.AppendJSON(dst, at)
		}
		return dst
	})), nil
}

// jsonNameBytes counts the names of fields in some rows' JSON, the one part of it that can far outgrow the rows.
func jsonNameBytes(column *batch.Column, from, to int) (size int) {
	if from == to {
		return 0
	}
	if column.Items != nil {
		return jsonNameBytes(column.Items, int(column.Offsets[from]), int(column.Offsets[to]))
	}
	for i := range column.Fields {
		size += (to-from)*len(column.Type.Fields()[i].Name) + jsonNameBytes(&column.Fields[i], from, to)
	}
	return size
}

// jsonPath lists keys. One that is a number also picks an element of an array.
type jsonPath []string

var pathStep = regexp.MustCompile(`^(?:\.([^.\[\]*]+)|\[(\d+)\]|\["([^"]*)"\]|\['([^']*)'\])`)

func parsePath(text string) (path jsonPath, err error) {
	rest := text
	switch {
	case text == "$", strings.HasPrefix(text, "$."), strings.HasPrefix(text, "$["):
		rest = text[1:]
	case !strings.HasPrefix(text, "["):
		rest = "." + text
	}
	for rest != "" {
		step := pathStep.FindStringSubmatch(rest)
		if step == nil {
			return nil, fmt.Errorf(`cannot read the path %.100q; write it as in $.items[0].sku or $["a.b"], with no wildcards`, text)
		}
		path, rest = append(path, strings.Join(step[1:], "")), rest[len(step[0]):]
	}
	return path, nil
}

// readJSON appends the value at a path in the first argument. All of the text must be valid.
func readJSON(c *call, row int, path jsonPath) {
	if c.json == nil {
		c.json = &jsonReader{call: c, decoder: new(jsontext.Decoder)}
	}
	r := c.json
	r.text.Reset()
	r.text.WriteString(c.args[0].text(row))
	r.decoder.Reset(&r.text)
	found, err := r.seek(path)
	if found = found && r.decoder.PeekKind() != 'n'; found {
		err = r.appendValue(&c.out)
	}
	if err == nil {
		err = r.finish()
	}
	_, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case isSyntax, errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		err = fmt.Errorf("that is not valid JSON (%.200s); test it first with isJSON()", strings.TrimPrefix(err.Error(), "jsontext: "))
	case errors.Is(err, errOverBudget):
		c.overspend(row)
	case err != nil && r.decoder.StackPointer() != "":
		err = fmt.Errorf("at %.200s, %w", r.decoder.StackPointer(), err)
	}
	if !c.check(row, err) || !found || c.out.IsNull(row) {
		c.out.Truncate(row)
		c.setNull(row)
	}
}

// seek stops before the value at a path, if there is one.
func (r *jsonReader) seek(path jsonPath) (found bool, err error) {
	for _, key := range path {
		kind := r.decoder.PeekKind()
		if kind != '{' && kind != '[' {
			return false, nil
		}
		if _, err := r.decoder.ReadToken(); err != nil {
			return false, err
		}
		if found, err = r.seekMember(kind, key); !found {
			return false, err
		}
	}
	return true, nil
}

func (r *jsonReader) seekMember(within jsontext.Kind, key string) (found bool, err error) {
	index := -1
	if within == '[' {
		if index, err = strconv.Atoi(key); err != nil {
			index = -1
		}
	}
	for position := 0; r.more(); position++ {
		if within == '{' {
			if name, err := r.readText(); err != nil || name == key {
				return err == nil, err
			}
		} else if position == index {
			return true, nil
		}
		if err := r.decoder.SkipValue(); err != nil {
			return false, err
		}
	}
	return false, nil
}

// finish checks the rest of the text.
func (r *jsonReader) finish() error {
	for started := r.decoder.InputOffset() > 0; !started || r.decoder.StackDepth() > 0; started = true {
		if _, err := r.decoder.ReadToken(); err != nil {
			return err
		}
	}
	if _, err := r.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return &jsontext.SyntacticError{ByteOffset: r.decoder.InputOffset(), Err: errors.New("more follows the value")}
	}
	return nil
}
