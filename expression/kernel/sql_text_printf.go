package kernel

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidemark/tidemark/expression/sqltype"
)

// printfRule gives each value's type as a setting.
func printfRule(call SQLCall) (Typing, error) {
	if len(call.Args) == 0 {
		return Typing{}, call.mismatch()
	}
	typing := Typing{Params: []sqltype.Type{sqltype.String}, Result: sqltype.String}
	for _, t := range call.Types()[1:] {
		if t.Kind == sqltype.Null {
			t = sqltype.String
		}
		typing.Params, typing.Settings = append(typing.Params, t), append(typing.Settings, t.Name())
	}
	return typing, nil
}

// settingType reads the setting that gives a value's type in SQL.
func settingType(value, setting Argument) (sqltype.Type, error) {
	text, known := setting.text()
	if !known {
		return sqltype.Type{}, errTypeSettings
	}
	t, err := sqltype.Parse(text)
	if err == nil && t.Column() != value.Type {
		err = fmt.Errorf("a value of type %s is not a %s; give its type in SQL", TypeName(value.Type), t.Name())
	}
	return t, err
}

var errTypeSettings = errors.New(`the values must be followed by the type of each in quotes, such as "BIGINT"`)

func bindPrintf(args []Argument) (kernel, error) {
	if len(args)%2 == 0 {
		return nil, errTypeSettings
	}
	types := make([]sqltype.Type, len(args)/2)
	for i := range types {
		var err error
		if types[i], err = settingType(args[1+i], args[1+len(types)+i]); err != nil {
			return nil, err
		}
		if types[i].IsNested() || types[i].IsBytes() {
			return nil, fmt.Errorf("a value of type %s is not supported, and Flink prints only its address; CAST it to a STRING", types[i].Name())
		}
	}
	source, known := args[0].text()
	constant, err := parsePrintf(source)
	return func(c *call) {
		c.args = c.args[:1+len(types)]
		parse := remembering(parsePrintf)
		var text []byte
		ofParts(func(c *call, row int) {
			format, err := constant, error(nil)
			if !known {
				format, err = parse(c.args[0].text(row))
			}
			if c.args[0].null(row) || !c.check(row, err) || format == nil {
				c.setNull(row)
				return
			}
			text = text[:0]
			for i := 0; i < len(format) && !c.isNull(row); i++ {
				text = format[i].append(text, c, row, types)
			}
			c.out.AppendText(text)
		})(c)
	}, err
}

// printfField is one conversion of a format, and the text before it.
type printfField struct {
	before string
	// conversion is in lower case, or 0 for the text at the end.
	conversion byte
	upper      bool
	flags      string
	// width and precision are -1 if they are not given, and so is the value of a conversion that takes none.
	value, width, precision int
}

func (f *printfField) has(flag byte) bool { return strings.IndexByte(f.flags, flag) >= 0 }

var (
	printfSpecifier = regexp.MustCompile(`^(?:(\d+)\$)?([-#+ 0,(<]*)(\d+)?(?:\.(\d+))?([a-zA-Z%])`)
	// printfFlags has the flags that each conversion takes, with . for a precision.
	printfFlags = map[string]string{
		"s": "-<.", "S": "-<.", "b": "-<.", "B": "-<.", "c": "-<", "C": "-<", "d": "-+ 0,(<", "o": "-#0<", "x": "-#0<", "X": "-#0<",
		"f": "-#+ 0,(<.", "e": "-#+ 0(<.", "E": "-#+ 0(<.", "g": "-+ 0,(<.", "G": "-+ 0,(<.", "%": "-", "n": "",
	}
)

// parsePrintf gives nil for a format that Java refuses.
func parsePrintf(source string) (format []printfField, err error) {
	for next, last := 0, -1; ; {
		before, rest, found := strings.Cut(source, "%")
		if !found {
			return append(format, printfField{before: before, value: -1}), nil
		}
		parts := printfSpecifier.FindStringSubmatch(rest)
		if parts == nil {
			return nil, nil
		}
		if strings.ContainsAny(parts[5], "tTaAhH") {
			return nil, fmt.Errorf("the conversion %%%s is not supported; use %%s, with DATE_FORMAT for a time", parts[5])
		}
		valid := true
		number := func(digits string) int {
			n, err := strconv.ParseInt(digits, 10, 32)
			if valid = valid && (err == nil || digits == ""); err != nil {
				return -1
			}
			return int(n)
		}
		f := printfField{before, strings.ToLower(parts[5])[0], parts[5] != strings.ToLower(parts[5]), parts[2], -1, number(parts[3]), number(parts[4])}
		if f.conversion != '%' && f.conversion != 'n' {
			switch {
			case f.has('<'):
			case parts[1] != "":
				last = number(parts[1]) - 1
			default:
				last, next = next, next+1
			}
			f.value, valid = last, valid && last >= 0
		}
		if allowed, known := printfFlags[parts[5]]; !known || !valid || !f.suits(allowed) {
			return nil, nil
		}
		format, source = append(format, f), rest[len(parts[0]):]
	}
}

func (f *printfField) suits(allowed string) bool {
	flags := []byte(f.flags)
	if f.precision >= 0 {
		flags = append(flags, '.')
	}
	slices.Sort(flags)
	switch {
	case strings.Trim(string(flags), allowed) != "", len(slices.Compact(slices.Clone(flags))) < len(flags):
		return false
	case f.has('-') && f.has('0'), f.has('+') && f.has(' '):
		return false
	case f.width < 0:
		return !f.has('-') && !f.has('0')
	}
	return f.conversion != 'n'
}
