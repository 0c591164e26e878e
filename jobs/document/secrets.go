package document

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// secrets match, in their last group, what a line that is shown must not give away.
var secrets = []*regexp.Regexp{
	urlPassword,
	regexp.MustCompile(`\burl["']?:\s*["']?https?://[^\s/?]*([^\s"',]+)`),
	regexp.MustCompile(`(?i)(?:password|token|secret|authorization|(?:api|access|secret)[-_.]?key)["']?\s*[:=]\s*("(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|[^,]+)`),
}

var onlyVariable = regexp.MustCompile(`^["']?(?:\w+ |/)?\$\{\w+\}["'}\s]*$`)

// hideSecrets keeps every other character in its place.
func hideSecrets(line []rune) []rune {
	text := string(line)
	for _, secret := range secrets {
		text = secret.ReplaceAllStringFunc(text, func(match string) string {
			at := secret.FindStringSubmatchIndex(match)[2:]
			if onlyVariable.MatchString(match[at[0]:at[1]]) {
				return match
			}
			return match[:at[0]] + strings.Repeat("*", utf8.RuneCountInString(match[at[0]:at[1]])) + match[at[1]:]
		})
	}
	return []rune(text)
}
