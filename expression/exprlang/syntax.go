package exprlang

import (
	"errors"
	"fmt"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/parser/lexer"

	"github.com/tidemark/tidemark/operator"
)

// SplitCall is expression.SplitCall.
func SplitCall(text operator.Expression) (name string, args []operator.Expression, err error) {
	syntax, err := parse(text)
	if err != nil {
		return "", nil, err
	}
	p := newPrinter([]rune(string(text)))
	name, arguments, ok := functionCall(syntax)
	if !ok {
		return "", nil, fmt.Errorf("%s is not a single call; write one such as count() or sum(price * quantity)", p.canonical(syntax))
	}
	for _, argument := range arguments {
		args = append(args, operator.Expression(p.canonical(argument)))
	}
	return name, args, nil
}

func parse(text operator.Expression) (ast.Node, error) {
	if strings.TrimSpace(string(text)) == "" {
		return nil, errors.New("the expression is empty; write one, in quotes if it starts with ! or #")
	}
	// These two are aggregates here, so expr must not hold them to its own arity.
	config := conf.CreateNew()
	config.Functions["count"], config.Functions["sum"] = &builtin.Function{}, &builtin.Function{}
	config.MaxNodes = mostNodes
	syntax, err := parser.ParseWithConfig(string(text), config)
	if err == nil {
		return syntax.Node, checkDepth(syntax.Node)
	}
	if fault, ok := errors.AsType[*file.Error](err); ok {
		return nil, fmt.Errorf("cannot read %q at character %d: %s; %s", text, fault.From+1, fault.Message, syntaxRemedy(string(text), fault.From))
	}
	return nil, err
}

// A long list is cheap, but the time to compile grows with the square of the depth.
const mostNodes = 1 << 20

// checkDepth bounds runs such as a + b + c, which the parser's own limit on nesting leaves out.
func checkDepth(root ast.Node) error {
	depths := map[ast.Node]int{}
	tooDeep := findPart([]ast.Node{root}, func(part ast.Node) bool {
		var first ast.Node
		switch n := part.(type) {
		case *ast.BinaryNode:
			first = n.Left
		case *ast.MemberNode:
			first = n.Node
		case *ast.SliceNode:
			first = n.Node
		case *ast.ChainNode:
			first = n.Node
		case *ast.CallNode:
			first = n.Callee
		default:
			return false
		}
		depths[part] = depths[first] + 1
		return depths[part] > parser.MaxNesting/2
	})
	if tooDeep != nil {
		return fmt.Errorf("the expression has over %d operators in a row; compute parts of it in columns of their own", parser.MaxNesting/2)
	}
	return nil
}

// syntaxRemedy is for a fault at this character.
func syntaxRemedy(text string, at int) string {
	var culprit lexer.Token
	scanner := lexer.New()
	scanner.Reset(file.NewSource(text))
	token, err := scanner.Next()
	for ; err == nil && token.From <= at; token, err = scanner.Next() {
		culprit = token
	}
	unreadable, _ := errors.AsType[*file.Error](err)
	switch upper := strings.ToUpper(text); {
	case strings.Contains(text, "(*)"):
		return "to count rows, write count()"
	case culprit.Is(lexer.Operator, "="):
		return "compare with =="
	case culprit.From == at && culprit.Is(lexer.Operator, "#"):
		return "# is an item only within a predicate, and count and sum take none; write len(filter(list, # > 0)) or sum(map(list, # * 2))"
	case strings.Contains(text, "<>"):
		return "write != for unequal"
	case strings.Contains(upper, " IS NULL"), strings.Contains(upper, " IS NOT NULL"):
		return "test for null with == nil or != nil"
	case culprit.Is(lexer.Identifier, "AND", "OR"):
		return "write and, or and not in lower case"
	case unreadable != nil && unreadable.From == at && strings.Contains(text, `\`):
		return "double each backslash, or put the text between backticks"
	case culprit.From == at && culprit.Is(lexer.Identifier):
		return `put an operator before it, or write a column with spaces in its name as $env["its name"]`
	}
	return "check its brackets and operators, and quote the whole expression if YAML has cut it short"
}

func functionCall(syntax ast.Node) (name string, arguments []ast.Node, ok bool) {
	switch n := syntax.(type) {
	case *ast.BuiltinNode:
		return n.Name, n.Arguments, true
	case *ast.CallNode:
		if callee, ok := n.Callee.(*ast.IdentifierNode); ok {
			return callee.Value, n.Arguments, true
		}
	}
	return "", nil, false
}

// columnName recognizes both name and $env["name"].
func columnName(syntax ast.Node) (string, bool) {
	switch n := syntax.(type) {
	case *ast.IdentifierNode:
		return n.Value, true
	case *ast.MemberNode:
		owner, isName := n.Node.(*ast.IdentifierNode)
		property, isText := n.Property.(*ast.StringNode)
		if isName && isText && owner.Value == "$env" {
			return property.Value, true
		}
	}
	return "", false
}

var synonyms = map[string]string{"&&": "and", "||": "or", "!": "not", "^": "**"}

func spelling(symbol string) string {
	if usual, ok := synonyms[symbol]; ok {
		return usual
	}
	return symbol
}

func methodCall(syntax ast.Node) (method string, receiver ast.Node, ok bool) {
	if call, ok := syntax.(*ast.CallNode); ok {
		if member, ok := call.Callee.(*ast.MemberNode); ok {
			if name, ok := member.Property.(*ast.StringNode); ok {
				return name.Value, member.Node, true
			}
		}
	}
	return "", nil, false
}

// findPart returns a node at any depth that passes a test, or nil.
func findPart(within []ast.Node, test func(ast.Node) bool) (found ast.Node) {
	for _, syntax := range within {
		ast.Walk(&syntax, visitor(func(part ast.Node) {
			if found == nil && test(part) {
				found = part
			}
		}))
	}
	return found
}

type visitor func(ast.Node)

func (v visitor) Visit(part *ast.Node) { v(*part) }
