package syntax

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidemark/tidemark/jobs/document"
)

type tokenKind uint8

const (
	end tokenKind = iota
	word
	quotedName
	number
	text
	// prefixedText follows a prefix such as X, E or U&, which is its key.
	prefixedText
	mark
)

type token struct {
	kind tokenKind
	at   int
	// text has no quotes, and its variables have their values.
	text string
	// key is what keywords and marks are compared with.
	key       string
	onNewLine bool
	// afterClose is, for an opening bracket, the position of the token after the one that closes it, or else 0.
	afterClose int
}

// marks has the longer ones first. There is no >>, which would end two types.
var marks = []string{"/*+", "*/", "<=", ">=", "<>", "!=", "||", "=>", "::", "{-", "-}", "(", ")", "[", "]", "{", "}", ",", ";", ".", "+", "-", "*", "/", "%", "=", "<", ">", "?", "|", "^", ":"}

var (
	numberPattern = regexp.MustCompile(`^-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
	textPrefixes  = []string{"X", "E", "N", "_UTF8", "_UTF16", "_LATIN1"}
)

type lexer struct {
	script     []rune
	at         int
	references document.References
	// value gives a variable's replacement.
	value  func(at int, r document.Reference) string
	env    map[string]string
	inHint bool
	tokens []token
	// substituted counts the bytes that variables have supplied.
	substituted int
}

func tokenize(script []rune, env map[string]string) []token {
	l := &lexer{script: script, references: document.FindReferences(script), env: env, value: func(at int, r document.Reference) string {
		Check(at, r.Err)
		return r.Value
	}}
	l.run()
	return l.tokens
}

// Variables lists the environment variables that a script uses outside its comments.
func Variables(script []rune) (names []string) {
	l := &lexer{script: script, references: document.FindReferences(script), value: func(_ int, r document.Reference) string {
		if r.Variable != "" {
			names = append(names, r.Variable)
		}
		return "0"
	}}
	_ = Catch(l.run) // Parse reports it.
	slices.Sort(names)
	return slices.Compact(names)
}

func (l *lexer) run() {
	var open []int
	for before := 0; ; before = l.at {
		if l.skipBlanks(); l.at >= len(l.script) {
			break
		}
		next := token{at: l.at, onNewLine: slices.Contains(l.script[before:l.at], '\n')}
		next.kind, next.text, next.key = l.next()
		l.tokens = append(l.tokens, next)
		if next.key == "(" {
			open = append(open, len(l.tokens)-1)
		} else if last := len(open) - 1; next.key == ")" && last >= 0 {
			l.tokens[open[last]].afterClose, open = len(l.tokens), open[:last]
		}
	}
	last := len(l.script)
	for last > 0 && unicode.IsSpace(l.script[last-1]) {
		last--
	}
	l.tokens = append(l.tokens, token{kind: end, at: last})
}

func (l *lexer) peek(ahead int) rune {
	if l.at+ahead >= len(l.script) {
		return 0
	}
	return l.script[l.at+ahead]
}

func (l *lexer) sees(ascii string) bool {
	for i, char := range ascii {
		if l.peek(i) != char {
			return false
		}
	}
	return true
}

func (l *lexer) skipBlanks() {
	for l.at < len(l.script) {
		switch start := l.at; {
		case unicode.IsSpace(l.peek(0)):
			l.at++
		case l.sees("--"), l.sees("//"):
			for l.at < len(l.script) && l.peek(0) != '\n' {
				l.at++
			}
		case l.sees("/*") && !l.sees("/*+"):
			for l.at += 2; !l.sees("*/"); l.at++ {
				if l.at >= len(l.script) {
					Fail(start, "this comment never ends; close it with */")
				}
			}
			l.at += 2
		default:
			return
		}
	}
}

func isNameStart(char rune) bool { return unicode.IsLetter(char) || char == '_' || char == '$' }
func isNamePart(char rune) bool {
	return isNameStart(char) || unicode.IsDigit(char) || unicode.IsMark(char)
}
func isDigit(char rune) bool { return char >= '0' && char <= '9' }

func (l *lexer) next() (kind tokenKind, value, key string) {
	switch char := l.peek(0); {
	case char == '\'':
		return text, l.quoted(), ""
	case char == '`':
		return quotedName, l.quoted(), ""
	case char == '"':
		Fail(l.at, "double quotes have no meaning in Flink's SQL; write 'text' in single quotes, and `names` in backquotes")
	case strings.ContainsRune("‘’“”", char):
		Fail(l.at, "this is a curly quote, as word processors type them; write a straight one, '")
	case l.sees("U&'"), l.sees("u&'"):
		l.at += 2
		return prefixedText, l.quoted(), "U&"
	case isDigit(char), char == '.' && isDigit(l.peek(1)):
		return number, l.number(), ""
	case isNameStart(char):
		return l.word()
	}
	for _, known := range marks {
		if l.sees(known) && (known != "*/" || l.inHint) {
			l.at += len(known)
			l.inHint = known == "/*+" || l.inHint && known != "*/"
			return mark, known, known
		}
	}
	if l.peek(0) == utf8.RuneError {
		Fail(l.at, "this character is not UTF-8 text; save the script as UTF-8")
	}
	Fail(l.at, "%q has no meaning here; remove it, or put the name that holds it in backquotes", l.peek(0))
	return end, "", ""
}

// substitute takes a variable, if there is one here.
func (l *lexer) substitute(into *strings.Builder) bool {
	reference, found := l.references.At(l.at, l.env)
	if !found {
		return false
	}
	value := l.value(l.at, reference)
	if l.substituted += len(value); l.substituted > document.MaxBytes {
		Fail(l.at, "the script's variables add over 1 MiB to it; keep data in files")
	}
	into.WriteString(value)
	l.at = reference.End
	return true
}

func (l *lexer) quoted() string {
	var value strings.Builder
	start, quote := l.at, l.peek(0)
	escapes := start > 0 && unicode.ToUpper(l.script[start-1]) == 'E' && (start == 1 || !isNamePart(l.script[start-2]))
	for l.at++; ; {
		switch char := l.peek(0); {
		case l.at >= len(l.script):
			Fail(start, "this quote is never closed; end it with %c, and write one inside it twice", quote)
		case char == utf8.RuneError:
			Fail(l.at, "this character is not UTF-8 text; save the script as UTF-8")
		case char == '$' && l.substitute(&value):
		case char == quote && l.peek(1) != quote:
			l.at++
			return value.String()
		case char == quote:
			value.WriteRune(quote)
			l.at += 2
		case char == '\\' && escapes:
			value.WriteString(`\` + string(l.peek(1)))
			l.at += 2
		default:
			value.WriteRune(char)
			l.at++
		}
	}
}

func (l *lexer) number() string {
	start := l.at
	digits := func() {
		for isDigit(l.peek(0)) {
			l.at++
		}
	}
	if digits(); l.peek(0) == '.' {
		l.at++
		digits()
	}
	if sign := l.peek(1); unicode.ToUpper(l.peek(0)) == 'E' && (isDigit(sign) || (sign == '+' || sign == '-') && isDigit(l.peek(2))) {
		l.at += 2
		digits()
	}
	return string(l.script[start:l.at])
}

// word reads a keyword or a name. A variable in it can only make it another word, or a number.
func (l *lexer) word() (kind tokenKind, value, key string) {
	var written strings.Builder
	start := l.at
	for isNamePart(l.peek(0)) {
		if l.peek(0) != '$' || !l.substitute(&written) {
			written.WriteRune(l.peek(0))
			l.at++
		}
	}
	value, key = written.String(), strings.ToUpper(written.String())
	switch {
	case l.peek(0) == '\'' && slices.Contains(textPrefixes, key):
		return prefixedText, l.quoted(), key
	case numberPattern.MatchString(value):
		return number, value, ""
	case value == "" || strings.ContainsFunc(value, func(char rune) bool { return !isNamePart(char) }):
		Fail(start, "outside quotes, a variable must hold one number or one word; put it in 'quotes' for text, or in `backquotes` for a name")
	}
	return word, value, key
}
