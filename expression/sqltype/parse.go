package sqltype

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var token = regexp.MustCompile("`(?:[^`]|``)*`|[\\pL\\pN_$]+|\\S")

// Parse reads a type from text, such as TIMESTAMP_LTZ(3) or ROW<id INT, tags ARRAY<STRING>>.
func Parse(text string) (Type, error) {
	in := words(token.FindAllString(text, -1))
	t, err := Read(&in)
	if err == nil && len(in) > 0 {
		err = fmt.Errorf("%q follows the type in %.200q; remove it", in[0], text)
	}
	return t, err
}

// UnmarshalText lets a Type be a setting.
func (t *Type) UnmarshalText(text []byte) (err error) {
	*t, err = Parse(string(text))
	return err
}

type words []string

func (w *words) Word() string {
	if len(*w) == 0 {
		return ""
	}
	return (*w)[0]
}

func (w *words) Take(wanted ...string) bool {
	rest := *w
	for _, word := range wanted {
		if !strings.EqualFold(rest.Word(), word) {
			return false
		}
		rest = rest[1:]
	}
	*w = rest
	return true
}

func (w *words) TakeName() (string, bool) {
	name := w.Word()
	if name == "" || len(name) == 1 && strings.ContainsAny(name, "<>(),`") || !w.Take(name) {
		return "", false
	}
	if name[0] == '`' {
		name = strings.ReplaceAll(name[1:len(name)-1], "``", "`")
	}
	return name, true
}

func (w *words) TakeInt() (int, bool) {
	n, err := strconv.Atoi(w.Word())
	return n, err == nil && w.Take(w.Word())
}

func (w *words) TakeString() (string, bool) { return "", false }
