package exprlang

import (
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
)

// printer writes a float with the digits that the source has for it, or in its shortest form
// if there is no source. Those digits matter only where the float is taken as a decimal.
type printer struct {
	source []rune
	// known keeps each part's text, since every part around it has that too.
	known map[ast.Node]string
}

func newPrinter(source []rune) printer { return printer{source, map[ast.Node]string{}} }

func (p printer) written(n *ast.FloatNode) string {
	return strings.ReplaceAll(string(p.source[n.Location().From:n.Location().To]), "_", "")
}

// canonical writes text that parses back to the same meaning. It is saved in
// checkpoints, so it must not change. The parser's own printer will not do: it
// turns 1.0 into 1 and drops brackets that matter.
func (p printer) canonical(syntax ast.Node) string {
	if _, found := p.known[syntax]; !found {
		p.known[syntax] = p.write(syntax)
	}
	return p.known[syntax]
}

func (p printer) write(syntax ast.Node) string {
	if name, arguments, ok := functionCall(syntax); ok {
		return name + "(" + p.canonicalList(arguments) + ")"
	}
	switch n := syntax.(type) {
	case nil:
		return ""
	case *ast.StringNode:
		return strconv.Quote(n.Value)
	case *ast.FloatNode:
		if p.source != nil {
			return p.written(n)
		}
		text := strconv.FormatFloat(n.Value, 'g', -1, 64)
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		return text
	case *ast.UnaryNode:
		if spelling(n.Operator) == "not" {
			return "not " + p.operand(n.Node)
		}
		return n.Operator + p.operand(n.Node)
	case *ast.BinaryNode:
		return p.operand(n.Left) + " " + spelling(n.Operator) + " " + p.operand(n.Right)
	case *ast.ConditionalNode:
		return p.operand(n.Cond) + " ? " + p.operand(n.Exp1) + " : " + p.operand(n.Exp2)
	case *ast.VariableDeclaratorNode:
		return "let " + n.Name + " = " + p.operand(n.Value) + "; " + p.canonical(n.Expr)
	case *ast.ArrayNode:
		return "[" + p.canonicalList(n.Nodes) + "]"
	case *ast.MapNode:
		return "{" + p.canonicalList(n.Pairs) + "}"
	case *ast.PairNode:
		if _, isName := n.Key.(*ast.StringNode); isName {
			return p.canonical(n.Key) + ": " + p.operand(n.Value)
		}
		return "(" + p.canonical(n.Key) + "): " + p.operand(n.Value)
	case *ast.PredicateNode:
		return "{" + p.canonical(n.Node) + "}"
	case *ast.ChainNode:
		return p.canonical(n.Node)
	case *ast.SliceNode:
		return p.subject(n.Node) + "[" + p.operand(n.From) + ":" + p.operand(n.To) + "]"
	case *ast.MemberNode:
		if name, ok := n.Property.(*ast.StringNode); ok && n.Method {
			return p.subject(n.Node) + "." + name.Value
		}
		return p.subject(n.Node) + "[" + p.canonical(n.Property) + "]"
	case *ast.CallNode:
		return p.canonical(n.Callee) + "(" + p.canonicalList(n.Arguments) + ")"
	}
	return syntax.String()
}

func (p printer) operand(syntax ast.Node) string {
	switch syntax.(type) {
	case *ast.UnaryNode, *ast.BinaryNode, *ast.ConditionalNode, *ast.VariableDeclaratorNode, *ast.SequenceNode:
		return "(" + p.canonical(syntax) + ")"
	}
	return p.canonical(syntax)
}

// subject writes what comes before a dot or an index, which a bare literal cannot.
func (p printer) subject(syntax ast.Node) string {
	switch syntax.(type) {
	case *ast.NilNode, *ast.BoolNode, *ast.IntegerNode, *ast.FloatNode:
		return "(" + p.canonical(syntax) + ")"
	}
	return p.operand(syntax)
}

func (p printer) canonicalList(nodes []ast.Node) string {
	texts := make([]string, len(nodes))
	for i, syntax := range nodes {
		texts[i] = p.canonical(syntax)
	}
	return strings.Join(texts, ", ")
}
