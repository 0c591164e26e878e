package starter

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
)

// inSQL has functions that timings use, with a place for their arguments.
var inSQL = map[string]string{
	"date": "READ_TIMESTAMP(%s)", "Format": "WRITE_TIMESTAMP(%s)", "replace": "REPLACE(%s)", "round": "ROUND(%s)",
	"float": "TRY_CAST(%s AS DOUBLE)", "int": "TRY_CAST(%s AS BIGINT)",
	"unix_s": "CAST(TO_TIMESTAMP_LTZ(ROUND(%s * 1000), 3) AS TIMESTAMP(3))", "unix_ms": "CAST(TO_TIMESTAMP_LTZ(%s, 3) AS TIMESTAMP(3))",
}

// translator writes a timing's expression in SQL.
type translator struct {
	// columns has the SQL for each name.
	columns map[string]string
	err     error
}

func translate(expression string, columns map[string]string) (string, error) {
	tree, err := parser.Parse(expression)
	if err != nil {
		return "", err
	}
	t := &translator{columns: columns}
	text := t.write(tree.Node)
	return text, t.err
}

func (t *translator) write(node ast.Node) string {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return t.columns[n.Value]
	case *ast.StringNode:
		return sqlText(n.Value)
	case *ast.IntegerNode:
		return strconv.Itoa(n.Value)
	case *ast.BinaryNode:
		// Timings add only texts.
		return t.write(n.Left) + " " + strings.Replace(n.Operator, "+", "||", 1) + " " + t.write(n.Right)
	case *ast.SliceNode:
		return t.slice(n)
	case *ast.BuiltinNode:
		return t.call(n.Name, n.Arguments)
	case *ast.CallNode:
		if method, ok := n.Callee.(*ast.MemberNode); ok {
			return t.call(strings.Trim(method.Property.String(), `"`), append([]ast.Node{method.Node}, n.Arguments...))
		}
		return t.call(n.Callee.String(), n.Arguments)
	}
	t.err = fmt.Errorf("%s cannot be written in SQL", node)
	return ""
}

func (t *translator) call(name string, arguments []ast.Node) string {
	args := make([]string, len(arguments))
	for i, argument := range arguments {
		args[i] = t.write(argument)
	}
	switch suffix, isText := arguments[len(arguments)-1].(*ast.StringNode); {
	case name == "indexOf":
		return fmt.Sprintf("POSITION(%s IN %s) - 1", args[1], args[0])
	case name == "trimSuffix" && isText:
		return fmt.Sprintf("REGEXP_REPLACE(%s, %s, '')", args[0], sqlText(regexp.QuoteMeta(suffix.Value)+"$"))
	case inSQL[name] == "":
		t.err = fmt.Errorf("%s cannot be written in SQL", name)
	}
	return fmt.Sprintf(inSQL[name], strings.Join(args, ", "))
}

func (t *translator) slice(n *ast.SliceNode) string {
	text := t.write(n.Node)
	fromEnd, counts := n.From.(*ast.UnaryNode)
	switch toEnd, stops := n.To.(*ast.UnaryNode); {
	case n.From == nil:
		return fmt.Sprintf("LEFT(%s, %s)", text, t.write(n.To))
	case counts && stops:
		return fmt.Sprintf("LEFT(RIGHT(%s, %s), %[2]s - %s)", text, t.write(fromEnd.Node), t.write(toEnd.Node))
	case counts:
		return fmt.Sprintf("RIGHT(%s, %s)", text, t.write(fromEnd.Node))
	}
	return fmt.Sprintf("SUBSTRING(%s FROM %s + 1)", text, t.write(n.From))
}
