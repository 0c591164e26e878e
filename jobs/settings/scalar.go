package settings

import (
	"encoding"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/jobs/document"
)

// decimal keeps exponents short, since an exact 1e999999999 would fill memory.
var decimal = regexp.MustCompile(`^[-+]?(\d+(_\d+)*\.?\d*|\.\d+)([eE][-+]?\d{1,3})?$`)

// setScalar reads a value by the setting's kind, never by what YAML takes it for.
// A bad value leaves the default in place.
func setScalar(node *document.Node, into slot) error {
	text := node.Text
	switch into.shape.Kind {
	case Bool:
		value, err := parseBool(text)
		if err == nil {
			into.value.SetBool(value)
		}
		return err
	case Int:
		value, err := parseInt(text)
		if err == nil {
			into.value.SetInt(value)
		}
		return err
	case Float:
		value, err := parseFloat(text)
		if err == nil {
			into.value.SetFloat(value)
		}
		return err
	case Duration:
		value, err := eventtime.ParseDuration(text)
		if _, notNumber := parseFloat(text); err != nil && notNumber == nil {
			return fmt.Errorf("%s has no unit; write %[1]ss for seconds, or use ms, m, h or d", text)
		}
		if err == nil {
			into.value.SetInt(int64(value))
		}
		return err
	case Text:
		return into.value.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
	case Expression:
		into.value.SetString(text)
		return node.IfExpression
	default:
		if len(into.oneOf) > 0 && !slices.Contains(into.oneOf, text) {
			return fmt.Errorf("%q is not one of the choices; %s", text, suggest.Remedy(text, into.oneOf))
		}
		into.value.SetString(text)
		return nil
	}
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false; write one of those", text)
}

func digits(text string) (string, bool) {
	text = strings.TrimSpace(text)
	return strings.ReplaceAll(text, "_", ""), decimal.MatchString(text)
}

func parseInt(text string) (int64, error) {
	var exact big.Rat
	number, ok := digits(text)
	if ok {
		_, ok = exact.SetString(number)
	}
	switch {
	case !ok || !exact.IsInt():
		return 0, fmt.Errorf("%q is not a whole number; write one such as 4, 1_000 or 1e6", text)
	case !exact.Num().IsInt64():
		return 0, fmt.Errorf("%q does not fit in 64 bits; use a smaller number", text)
	}
	return exact.Num().Int64(), nil
}

func parseFloat(text string) (float64, error) {
	number, ok := digits(text)
	value, err := strconv.ParseFloat(number, 64)
	if !ok || err != nil {
		return 0, fmt.Errorf("%q is not a number; write one such as 4, 0.5 or 1e6", text)
	}
	return value, nil
}
