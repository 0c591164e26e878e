package syntax

import (
	"slices"
	"strings"
	"unicode"
)

var statementStarts = append(strings.Fields("ADD ALTER BEGIN CREATE DESC DESCRIBE DROP EXECUTE EXPLAIN INSERT LOAD REPLACE RESET SET SHOW USE"), queryStarts...)

// StartsWithStatement reports whether the first word after any comments is one that begins a statement. No job file's is.
func StartsWithStatement(script []rune) bool {
	l := &lexer{script: script}
	if Catch(func() {
		for l.skipBlanks(); l.peek(0) == '(' || l.peek(0) == ';'; l.skipBlanks() {
			l.at++
		}
	}) != nil {
		return true
	}
	start := l.at
	for unicode.IsLetter(l.peek(0)) {
		l.at++
	}
	return l.peek(0) != ':' && slices.Contains(statementStarts, strings.ToUpper(string(script[start:l.at])))
}
