package syntax

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/jobs/document"
)

// MostDepth bounds how deep brackets, subqueries and runs of operators may nest.
const MostDepth = 1000

// reserved has the words that cannot be names without backquotes. Flink reserves many more, but these are all that the grammar needs.
var reserved = wordSet(`ALL AND AS BETWEEN BY CASE CAST CREATE CROSS DEFINE DISTINCT ELSE END EXCEPT EXISTS FALSE FETCH FOR FROM FULL GROUP HAVING
	IN INNER INSERT INTERSECT INTERVAL INTO IS JOIN LATERAL LEFT LIKE LIMIT MATCH_RECOGNIZE MEASURES MINUS NATURAL NOT NULL OFFSET ON OR ORDER OUTER OVER
	PARTITION PATTERN PIVOT QUALIFY RIGHT SELECT SET SIMILAR TABLE TABLESAMPLE THEN TRUE UNION UNNEST UNPIVOT USING VALUES WHEN WHERE WINDOW WITH`)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for _, word := range strings.Fields(words) {
		set[word] = true
	}
	return set
}

type parser struct {
	tokens []token
	next   int
	depth  int
	// tried has the keywords that were looked for at the token triedAt, and before it those at the token before.
	tried, triedBefore []string
	triedAt            int
}

// Parse returns the statements that can be read, and a problem for each of the others.
func Parse(script []rune, env map[string]string) (statements []Statement, problems []document.Problem) {
	p := &parser{}
	if problem := Catch(func() { p.tokens = tokenize(script, env) }); problem != nil {
		return nil, []document.Problem{*problem}
	}
	for p.peek(0).kind != end {
		if p.Take(";") {
			continue
		}
		problem := Catch(func() {
			statement := p.statement()
			p.endStatement()
			statements = append(statements, statement)
		})
		if problem != nil {
			problems = append(problems, *problem)
			for p.depth = 0; p.peek(0).kind != end && !p.sees(";"); {
				p.next++
			}
		}
	}
	return statements, problems
}

func (p *parser) endStatement() {
	if p.peek(0).kind != end && !p.Take(";") {
		p.expected("a semicolon, to end the statement")
	}
}

func (p *parser) peek(ahead int) token { return p.tokens[min(p.next+ahead, len(p.tokens)-1)] }

func (p *parser) at() int { return p.peek(0).at }

func (p *parser) advance() token {
	current := p.peek(0)
	p.next = min(p.next+1, len(p.tokens)-1)
	return current
}

func (p *parser) sees(keys ...string) bool {
	for i, key := range keys {
		if next := p.peek(i); next.key != key || next.kind == prefixedText {
			p.note(p.next+i, key)
			return false
		}
	}
	return true
}

func (p *parser) note(at int, key string) {
	if at > p.triedAt {
		if p.triedBefore, p.tried = p.tried, p.triedBefore[:0]; at > p.triedAt+1 {
			p.triedBefore = p.triedBefore[:0]
		}
		p.triedAt = at
	}
	if at == p.triedAt && isNameStart(rune(key[0])) {
		p.tried = append(p.tried, key)
	}
}

// Take and the next four make the parser a sqltype.Tokens.
func (p *parser) Take(keys ...string) bool {
	found := p.sees(keys...)
	if found {
		p.next += len(keys)
	}
	return found
}

func (p *parser) TakeName() (string, bool) {
	if kind := p.peek(0).kind; kind != word && kind != quotedName {
		return "", false
	}
	return p.advance().text, true
}

func (p *parser) TakeInt() (int, bool) {
	n, err := strconv.Atoi(p.peek(0).text)
	if p.peek(0).kind != number || err != nil || n < 0 {
		return 0, false
	}
	p.advance()
	return n, true
}

func (p *parser) TakeString() (string, bool) {
	if p.peek(0).kind != text {
		return "", false
	}
	return p.advance().text, true
}

func (p *parser) Word() string { return p.peek(0).text }

// takeAny returns which of some keywords or marks is next, or "".
func (p *parser) takeAny(keys ...string) string {
	for _, key := range keys {
		if p.Take(key) {
			return key
		}
	}
	return ""
}

func (p *parser) expect(keys ...string) {
	for _, key := range keys {
		if !p.Take(key) {
			p.expected(key)
		}
	}
}

func (p *parser) expectAny(keys ...string) string {
	key := p.takeAny(keys...)
	if key == "" {
		p.expected(strings.Join(keys, " or "))
	}
	return key
}

// expected fails at the next token, or at the one before if that looks like a misspelt keyword that was taken for an alias.
func (p *parser) expected(what string) {
	p.next = max(p.next, min(p.triedAt, len(p.tokens)-1))
	p.note(p.next, "?")
	found := p.peek(0)
	if before := p.tokens[max(p.next-1, 0)]; p.next > 0 {
		if keyword, near := misspelt(before, p.triedBefore); near {
			Fail(before.at, "what follows %s makes no sense if that is a name; did you mean %s?", before.text, keyword)
		}
	}
	switch keyword, near := misspelt(found, p.tried); {
	case near:
		Fail(found.at, "%s cannot be here; did you mean %s?", found.text, keyword)
	case found.kind == end:
		Fail(found.at, "the script ends here; expected %s", what)
	case found.kind == text, found.kind == prefixedText:
		Fail(found.at, "text in quotes cannot be here; expected %s", what)
	}
	Fail(found.at, "%s cannot be here; expected %s", found.text, what)
}

func misspelt(t token, keywords []string) (string, bool) {
	const shortest = 3
	if t.kind != word || reserved[t.key] || len(t.key) < shortest || slices.Contains(keywords, t.key) {
		return "", false
	}
	return suggest.Closest(t.key, slices.DeleteFunc(slices.Clone(keywords), func(keyword string) bool {
		return keyword[0] != t.key[0] || len(keyword) < shortest || t.key == keyword+"S"
	}))
}

// nest counts one more level until the function that it returns is called.
func (p *parser) nest() func() {
	p.deepen()
	depth := p.depth - 1
	return func() { p.depth = depth }
}

func (p *parser) deepen() {
	if p.depth++; p.depth > MostDepth {
		Fail(p.at(), "this nests over %d deep; move its inner parts to views or columns of their own", MostDepth)
	}
}

func (p *parser) seesName() bool {
	next := p.peek(0)
	return next.kind == quotedName || next.kind == word && !reserved[next.key]
}

func (p *parser) name(what string) Name {
	if next := p.peek(0); !p.seesName() {
		if next.kind == word {
			what += fmt.Sprintf(", and a keyword can be that only in backquotes, as `%s`", next.text)
		}
		p.expected(what)
	}
	return p.anyName(what)
}

// anyName is for where not even a reserved word could mean anything else.
func (p *parser) anyName(what string) Name {
	at := p.at()
	name, ok := p.TakeName()
	if !ok {
		p.expected(what)
	}
	if name == "" {
		Fail(at, "the name is empty; write one between the backquotes")
	}
	return Name{at, name}
}

func (p *parser) path(what string) Path {
	path := Path{p.name(what)}
	for p.Take(".") {
		path = append(path, p.anyName(what))
	}
	return path
}

func (p *parser) string(what string) Name {
	at := p.at()
	value, ok := p.TakeString()
	if !ok {
		p.expected(what + " in single quotes")
	}
	return Name{at, value}
}

func (p *parser) int(what string) int {
	n, ok := p.TakeInt()
	if !ok {
		p.expected(what)
	}
	return n
}

func (p *parser) sqlType() sqltype.Type {
	t, err := sqltype.Read(p)
	Check(p.at(), err)
	return t
}

func list[T any](p *parser, item func() T) (items []T) {
	for more := true; more; more = p.Take(",") {
		items = append(items, item())
	}
	return items
}

func bracketed[T any](p *parser, item func() T) []T {
	p.expect("(")
	items := list(p, item)
	if !p.Take(")") {
		p.expected("a comma or )")
	}
	return items
}

func (p *parser) names() []Name {
	return bracketed(p, func() Name { return p.anyName("a column's name") })
}
