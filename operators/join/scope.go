package join

import (
	"errors"
	"fmt"
	"strings"

	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser/lexer"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/expression/exprlang"
	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/operator"
)

// scope is the columns that a select or a where may name, as one flat schema whose names
// are such as "left.id".
type scope struct {
	names   batch.Schema
	sources []source
	inputs  [2]input
	// hidden is set if the right side is out of reach.
	hidden bool
}

// source is where a name's values come from.
type source struct {
	part, column int
}

// boundsPart follows the two sides, and holds a window's start and end.
const boundsPart = 2

func newScope(inputs [2]input, hideRight bool, bounds batch.Schema) *scope {
	s := &scope{inputs: inputs, hidden: hideRight}
	for column, field := range bounds {
		s.add(field.Name, field.Type, source{boundsPart, column})
	}
	for side, in := range inputs {
		if side == right && hideRight {
			break
		}
		for column, field := range in.schema {
			s.add(in.name+"."+field.Name, field.Type, source{side, column})
			if !s.ambiguous(field.Name) {
				s.add(field.Name, field.Type, source{side, column})
			}
		}
	}
	return s
}

func (s *scope) add(name string, typ batch.Type, from source) {
	s.names, s.sources = append(s.names, batch.Field{Name: name, Type: typ}), append(s.sources, from)
}

func (s *scope) ambiguous(name string) bool {
	return !s.hidden && s.inputs[left].schema.Index(name) >= 0 && s.inputs[right].schema.Index(name) >= 0
}

// sideNamed also takes left and right for the sides of a lookup.
func (s *scope) sideNamed(name string) (int, bool) {
	for side, in := range s.inputs {
		if name == in.name || name == joinSides[side] {
			return side, true
		}
	}
	return 0, false
}

// reference writes a column of one side as the expression compiler needs it.
func (s *scope) reference(side int, column string) string {
	return fmt.Sprintf("$env[%q]", s.inputs[side].name+"."+column)
}

// compiler is expression.Compile or one of its kind.
type compiler func(*operator.Planner, operator.Expression, batch.Schema) (*expression.Program, error)

// compile returns a program that reads the columns of names.
func (s *scope) compile(with compiler, text operator.Expression) (*expression.Program, error) {
	// A lone column needs no quoting, whatever is in its name.
	if position := s.names.Index(string(text)); position >= 0 && strings.Contains(string(text), ".") {
		text = operator.Expression(fmt.Sprintf("$env[%q]", text))
	}
	flat, err := s.flatten(string(text))
	if err != nil {
		return nil, err
	}
	program, err := with(s.inputs[left].planner, operator.Expression(flat), s.names)
	if err == nil {
		return program, nil
	}
	if unknown, ok := errors.AsType[*exprlang.UnknownColumnError](err); ok && s.ambiguous(unknown.Name) {
		return nil, fmt.Errorf("both sides have a column %q; write %s.%[1]s or %[3]s.%[1]s", unknown.Name, s.inputs[left].name, s.inputs[right].name)
	}
	return nil, errors.New(s.unflatten(err.Error()))
}

// gather returns count pairs as one batch, in which only the names at these positions have values.
func (s *scope) gather(reads []int, count int, fetch func(source) batch.Column) *batch.Batch {
	pairs := &batch.Batch{Len: count, Columns: make([]batch.Column, len(s.names))}
	for _, position := range reads {
		pairs.Columns[position] = fetch(s.sources[position])
	}
	return pairs
}

// tokensOf gives none for text that cannot be read, whose fault the compiler words better.
func tokensOf(text string) []lexer.Token {
	tokens, _ := lexer.Lex(file.NewSource(text))
	return tokens
}

// flatten turns each left.id or left["id"] into one name.
func (s *scope) flatten(text string) (string, error) {
	var flat strings.Builder
	runes, copied := []rune(text), 0
	tokens := tokensOf(text)
	for i, token := range tokens {
		side, isSide := s.sideNamed(token.Value)
		if token.Kind != lexer.Identifier || !isSide || token.From < copied {
			continue
		}
		column, end, ok := member(tokens[i+1:])
		if !ok {
			continue
		}
		if side == right && s.hidden {
			return "", errors.New("a semi or an anti join gives only left rows; select columns of left, or use kind: inner or left")
		}
		flat.WriteString(string(runes[copied:token.From]) + s.reference(side, column))
		copied = end
	}
	return flat.String() + string(runes[copied:]), nil
}

// member reads .name or ["name"] from the start of tokens. A method's name is no member.
func member(tokens []lexer.Token) (name string, end int, ok bool) {
	switch {
	case len(tokens) < 3:
		return "", 0, false
	case tokens[0].Is(lexer.Operator, ".", "?."):
		return tokens[1].Value, tokens[1].To, !tokens[2].Is(lexer.Bracket, "(")
	}
	return tokens[1].Value, tokens[2].To, tokens[0].Is(lexer.Bracket, "[") && tokens[1].Kind == lexer.String && tokens[2].Is(lexer.Bracket, "]")
}

// unflattenCall is unflatten for the error of a row.
func (s *scope) unflattenCall(err error) error {
	if failed, ok := errors.AsType[*advice.FailedCall](err); ok {
		failed.Call = s.unflatten(failed.Call)
	}
	return err
}

// unflatten puts names back as users write them.
func (s *scope) unflatten(text string) string {
	var pairs []string
	for _, name := range s.names.Names() {
		if strings.Contains(name, ".") {
			pairs = append(pairs, fmt.Sprintf("$env[%q]", name), name, fmt.Sprintf(`$env[\"%s\"]`, name), name)
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
