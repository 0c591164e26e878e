package document

import (
	"errors"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// source is a file on its way through the YAML parser.
type source struct {
	// masked is what the parser sees. It is as long as written.
	written, masked []rune
	masks           []mask
	tokens          token.Tokens
	spans           map[*token.Token]span
	unquoted        []Problem
}

type span struct{ start, end int }

func newSource(text []rune) *source {
	s := &source{written: text, masked: slices.Clone(text)}
	s.hideVariables()
	s.hideOddCharacters()
	s.hideTabs()
	return s
}

func (s *source) tokenize() *Problem {
	if len(s.masks) > maxTokens {
		return new(problemAt(0, "the file is not text, or has too many variables; check that it is the job file"))
	}
	for pass := 0; ; pass++ {
		s.tokens = lexer.Tokenize(string(s.masked))
		if len(s.tokens) > maxTokens {
			return new(problemAt(0, "the file holds too many values for a job; use globs for long lists of files, or split the job"))
		}
		if s.findSpans(); pass < mostColons && s.hideColons() {
			continue
		}
		if len(s.unquoted) == mostUnquoted || !s.hideUnquoted() {
			return nil
		}
	}
}

// findSpans lines the tokens up with the text, because the lexer's own columns
// drift after tabs, tags and escapes.
func (s *source) findSpans() {
	s.spans = make(map[*token.Token]span, len(s.tokens))
	cursor := 0
	skipBlanks := func() {
		for cursor < len(s.masked) && isBlank(s.masked[cursor]) {
			cursor++
		}
	}
	for _, t := range s.tokens {
		skipBlanks()
		start := cursor
		if t.Type == token.DoubleQuoteType && start < len(s.masked) {
			cursor = max(start, closingQuote(s.masked, start))
		} else {
			for _, r := range t.Origin {
				if isBlank(r) {
					continue
				}
				if skipBlanks(); cursor < len(s.masked) && s.masked[cursor] == r {
					cursor++
				}
			}
		}
		s.spans[t] = span{start, cursor}
	}
}

// spanOf places a token that the parser made up, such as an implied null, at the one before it.
func (s *source) spanOf(t *token.Token) span {
	for ; t != nil; t = t.Prev {
		if at, known := s.spans[t]; known {
			return at
		}
	}
	return span{}
}

func (s *source) parse() (ast.Node, *Problem) {
	if problem := s.tokenize(); problem != nil {
		return nil, problem
	}
	tokens, problem := s.onlyDocument()
	if problem != nil {
		return nil, problem
	}
	if problem := s.checkNesting(tokens); problem != nil {
		return nil, problem
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		return nil, new(s.syntaxProblem(err))
	}
	if len(file.Docs) == 0 || file.Docs[0].Body == nil {
		return nil, new(problemAt(0, "the file is empty; a job needs a list of operators, from a source to a sink"))
	}
	return file.Docs[0].Body, nil
}

// onlyDocument returns the tokens of the one document that has any. The parser
// would drop what follows an empty one.
func (s *source) onlyDocument() (token.Tokens, *Problem) {
	var content token.Tokens
	var separator *token.Token
	directiveEnd := 0
	for _, t := range s.tokens {
		switch start := s.spans[t].start; {
		case t.Type == token.CommentType || start < directiveEnd:
		case t.Type == token.DirectiveType && len(content) == 0:
			directiveEnd = lineEnd(s.masked, start)
		case t.Type == token.DocumentHeaderType || t.Type == token.DocumentEndType:
			if len(content) > 0 {
				separator = t
			}
		case separator != nil:
			return nil, new(problemAt(s.spans[separator].start, "a second YAML document starts here; keep one job in each file"))
		default:
			content = append(content, t)
		}
	}
	return content, nil
}

// checkNesting comes before the parser, whose time grows with the square of the depth.
func (s *source) checkNesting(tokens token.Tokens) *Problem {
	var open []*token.Token
	dashes := 0
	for _, t := range tokens {
		switch t.Type {
		case token.InvalidType:
			return nil
		case token.SequenceStartType, token.MappingStartType:
			open = append(open, t)
		case token.SequenceEndType, token.MappingEndType:
			if len(open) > 0 && (open[len(open)-1].Type == token.SequenceStartType) != (t.Type == token.SequenceEndType) {
				return s.unclosed(open[len(open)-1])
			}
			open = open[:max(len(open)-1, 0)]
		case token.SequenceEntryType, token.MappingKeyType:
			dashes++
		default:
			dashes = 0
		}
		if len(open)+dashes > maxDepth {
			return new(tooDeep(s.spans[t].start))
		}
	}
	if len(open) > 0 {
		return s.unclosed(open[len(open)-1])
	}
	return nil
}

func (s *source) unclosed(bracket *token.Token) *Problem {
	closer := map[string]string{"[": "]", "{": "}"}[bracket.Value]
	return new(problemAt(s.spans[bracket].start, "this %s is never closed; add the missing %s", bracket.Value, closer))
}

func tooDeep(offset int) Problem {
	return problemAt(offset, "values are nested more than %d deep; no setting needs that, so check the brackets and indentation", maxDepth)
}

func (s *source) syntaxProblem(err error) Problem {
	offset, cause := 0, err.Error()
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		offset, cause = s.spanOf(syntax.GetToken()).start, syntax.GetMessage()
	}
	start := lineStart(s.masked, offset)
	if i := slices.Index(s.masked[start:lineEnd(s.masked, offset)], '\u00A0'); i >= 0 {
		return problemAt(start+i, "this is a no-break space, which YAML does not count as a space; replace it with an ordinary one")
	}
	switch tab := slices.Index(s.masked[start:], '\t'); {
	case tab >= 0 && (strings.Contains(cause, "\t") || strings.Contains(cause, "tab character")):
		return problemAt(start+tab, "this line is indented with a tab, which YAML does not allow; indent with spaces")
	case strings.Contains(cause, "could not find end character"):
		return problemAt(offset, "this quote is never closed; add the closing quote")
	case strings.Contains(cause, "escape"):
		return problemAt(offset, "within double quotes a backslash starts an escape, and this text has one that YAML does not know; use single quotes")
	case strings.Contains(cause, "must be specified"):
		return problemAt(offset, "not valid YAML: %s; add the missing comma, or quote the value before it", cause)
	}
	cause, _, _ = strings.Cut(cause, ". ")
	return problemAt(offset, "not valid YAML: %s; check the indentation here and on the next line, and that each key ends with a colon and a space", cause)
}
