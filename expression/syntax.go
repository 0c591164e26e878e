package expression

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/tidemark/tidemark/operator"
)

// SplitCall takes apart an expression that is one call, such as an aggregate.
// It does not check the name or the arguments.
func SplitCall(text operator.Expression) (name string, args []operator.Expression, err error) {
	tree, err := parse(text)
	if err != nil {
		return "", nil, err
	}
	name, arguments, ok := functionCall(tree)
	if !ok {
		return "", nil, fmt.Errorf("%s is not a single call; write one such as count() or sum(price * quantity), and compute with its result in a map", canonical(tree))
	}
	for _, argument := range arguments {
		args = append(args, operator.Expression(canonical(argument)))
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
	tree, err := parser.ParseWithConfig(string(text), config)
	if err == nil {
		return tree.Node, nil
	}
	if fault, ok := errors.AsType[*file.Error](err); ok {
		return nil, fmt.Errorf("cannot read %q at character %d: %s; %s", text, fault.From+1, fault.Message, syntaxRemedy(string(text), fault.Message))
	}
	return nil, err
}

func syntaxRemedy(text, message string) string {
	switch upper := strings.ToUpper(text); {
	case strings.Contains(text, "(*)"):
		return "to count rows, write count()"
	case strings.Contains(message, `"="`):
		return "compare with =="
	case strings.Contains(text, "<>"):
		return "write != for unequal"
	case strings.Contains(upper, " IS NULL"), strings.Contains(upper, " IS NOT NULL"):
		return "test for null with == nil or != nil"
	case strings.Contains(message, `"AND"`), strings.Contains(message, `"OR"`):
		return "write and, or and not in lower case"
	case strings.Contains(message, "escape"):
		return "double each backslash, or put the text between backticks"
	case strings.Contains(message, "Identifier"):
		return `put an operator before it, or write a column with spaces in its name as $env["its name"]`
	}
	return "check its brackets and operators, and quote the whole expression if YAML has cut it short"
}

func functionCall(tree ast.Node) (name string, arguments []ast.Node, ok bool) {
	switch n := tree.(type) {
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
func columnName(tree ast.Node) (string, bool) {
	switch n := tree.(type) {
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

// canonical writes text that parses back to the same meaning. It is saved in
// checkpoints, so it must not change. The parser's own printer will not do: it
// turns 1.0 into 1 and drops brackets that matter.
func canonical(tree ast.Node) string {
	if name, arguments, ok := functionCall(tree); ok {
		return name + "(" + canonicalList(arguments) + ")"
	}
	switch n := tree.(type) {
	case nil:
		return ""
	case *ast.StringNode:
		return strconv.Quote(n.Value)
	case *ast.FloatNode:
		text := strconv.FormatFloat(n.Value, 'g', -1, 64)
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		return text
	case *ast.UnaryNode:
		if spelling(n.Operator) == "not" {
			return "not " + operand(n.Node)
		}
		return n.Operator + operand(n.Node)
	case *ast.BinaryNode:
		return operand(n.Left) + " " + spelling(n.Operator) + " " + operand(n.Right)
	case *ast.ConditionalNode:
		return operand(n.Cond) + " ? " + operand(n.Exp1) + " : " + operand(n.Exp2)
	case *ast.VariableDeclaratorNode:
		return "let " + n.Name + " = " + operand(n.Value) + "; " + canonical(n.Expr)
	case *ast.ArrayNode:
		return "[" + canonicalList(n.Nodes) + "]"
	case *ast.ChainNode:
		return canonical(n.Node)
	case *ast.SliceNode:
		return subject(n.Node) + "[" + operand(n.From) + ":" + operand(n.To) + "]"
	case *ast.MemberNode:
		if name, ok := n.Property.(*ast.StringNode); ok && n.Method {
			return subject(n.Node) + "." + name.Value
		}
		return subject(n.Node) + "[" + canonical(n.Property) + "]"
	case *ast.CallNode:
		return canonical(n.Callee) + "(" + canonicalList(n.Arguments) + ")"
	}
	return tree.String()
}

func operand(tree ast.Node) string {
	switch tree.(type) {
	case *ast.UnaryNode, *ast.BinaryNode, *ast.ConditionalNode, *ast.VariableDeclaratorNode, *ast.SequenceNode:
		return "(" + canonical(tree) + ")"
	}
	return canonical(tree)
}

// subject writes what comes before a dot or an index, which a bare literal cannot.
func subject(tree ast.Node) string {
	switch tree.(type) {
	case *ast.NilNode, *ast.BoolNode, *ast.IntegerNode, *ast.FloatNode:
		return "(" + canonical(tree) + ")"
	}
	return operand(tree)
}

func canonicalList(trees []ast.Node) string {
	texts := make([]string, len(trees))
	for i, tree := range trees {
		texts[i] = canonical(tree)
	}
	return strings.Join(texts, ", ")
}
