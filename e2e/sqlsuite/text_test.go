package sqlsuite

import (
	"strings"
	"testing"

	"github.com/tidemark/tidemark"
)

const oneText = ` FROM (VALUES ('{"n": 3000000000, "m": 1.25}', 1)) v(s, n)`

// Flink fails on each of these.
func TestJSONValueReturnsAnyNumberThatFits(t *testing.T) {
	_, printed, err := run(t, `SELECT JSON_VALUE(s, '$.n' RETURNING BIGINT) = 3000000000 AND JSON_VALUE(s, '$.n' RETURNING DOUBLE) = 3e9
		AND JSON_VALUE(s, '$.m' RETURNING DECIMAL(5, 2)) = 1.25 AND JSON_VALUE(s, '$.x' RETURNING INT DEFAULT n ON ERROR) = 1 AS holds`+oneText, tidemark.RunOptions{})
	if err != nil || !strings.Contains(strings.ToLower(printed), "true") {
		t.Errorf("got %v and\n%s", err, printed)
	}
}

func TestFaultsOfTextAreNamed(t *testing.T) {
	for expression, want := range map[string]string{
		"UPPER(n)":                            "UPPER cannot take (INT)",
		"REGEXP_REPLACE(s, 'a(?!b)', '')":     "lookahead",
		"STR_TO_MAP(s, '(', '=')":             "not a valid regular expression",
		"s LIKE 'a!b' ESCAPE '!'":             "the escape ! is not followed by",
		"s LIKE 'a' ESCAPE '!!'":              "not one character",
		"s SIMILAR TO '[[:nope:]]'":           "unknown class",
		"SHA2(s, 100)":                        "give 224, 256, 384 or 512",
		"ENCODE(s, 'nope')":                   `the character set "nope"`,
		"PRINTF('%tY', n)":                    "%t is not supported",
		"PRINTF('%s', ARRAY[n])":              "CAST it to a STRING",
		"JSON_VALUE(s, '$.n' RETURNING INT)":  "INT",
		"JSON_VALUE(s, '$.n' RETURNING DATE)": "cannot return a DATE",
		"JSON_VALUE(s, '$.x' ERROR ON ERROR)": "nothing at this path",
		"JSON_QUERY(s, '$[?(@.a =~ /x/)]')":   "not supported in a JSON path's filter",
		"JSON_STRING(MAP[n, n])":              "cannot be written as JSON",
	} {
		if _, _, err := run(t, "SELECT "+expression+oneText, tidemark.RunOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", expression, err, want)
		}
	}
}
