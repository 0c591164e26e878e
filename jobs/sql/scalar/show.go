package scalar

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/expression/sqltype"
)

// mostShown bounds the text of an expression whose parts are shared, which could be of any length.
const mostShown = 300

// Show writes the expression for people, much as a script would. A long one is cut short.
func (e *Expr) Show(column func(position int) string) string {
	s := &shower{column: column}
	if s.show(e, false); s.Len() > mostShown {
		return strings.ToValidUTF8(s.String()[:mostShown], "") + "..."
	}
	return s.String()
}

type shower struct {
	strings.Builder
	column func(position int) string
}

func (s *shower) list(open string, args []*Expr, between, end string, nested bool) {
	s.WriteString(open)
	for i, arg := range args {
		if i > 0 {
			s.WriteString(between)
		}
		if s.show(arg, nested); s.Len() > mostShown {
			break
		}
	}
	s.WriteString(end)
}

func (s *shower) show(e *Expr, nested bool) {
	switch {
	case s.Len() > mostShown:
	case e.Kind == Retype, e.Implicit:
		s.show(e.Args[0], nested)
	case e.Kind == Column:
		s.WriteString(s.column(e.Position))
	case e.Kind == Constant:
		s.WriteString(showConstant(e))
	case e.Kind == Qualified:
		s.list(e.Name+".", e.Args, "", "", false)
	case e.Kind == Operator:
		s.operator(e, nested)
	case e.Name == "CAST", e.Name == "TRY_CAST":
		s.list(e.Name+"(", e.Args, "", " AS "+e.Type.Name()+")", false)
	default:
		s.list(e.Name+"(", e.Args, ", ", ")", false)
	}
}

func (s *shower) operator(e *Expr, nested bool) {
	switch e.Name {
	case "ARRAY":
		s.list("ARRAY[", e.Args, ", ", "]", false)
	case "ROW", "map", "sortBy":
		s.list(e.Name+"(", e.Args, ", ", ")", false)
	case "FIELD":
		s.list("", e.Args, "", "."+e.Args[0].Type.Fields[e.Position].Name, true)
	case "CASE":
		s.WriteString("CASE")
		for args := e.Args; len(args) > 1; args = args[2:] {
			s.list(" WHEN ", args[:2], " THEN ", "", false)
		}
		s.list(" ELSE ", e.Args[len(e.Args)-1:], "", " END", false)
	default:
		if nested {
			s.WriteByte('(')
			defer s.WriteByte(')')
		}
		s.infix(e)
	}
}

func (s *shower) infix(e *Expr) {
	switch {
	case e.Name == "IS NULL":
		s.list("", e.Args, "", " IS NULL", true)
	case e.Name == "NOT" && e.Args[0].Is("IS NULL"):
		s.list("", e.Args[0].Args, "", " IS NOT NULL", true)
	case e.Name == "IN":
		s.show(e.Args[0], true)
		s.list(" IN (", e.Args[1:], ", ", ")", false)
	case len(e.Args) == 1:
		s.list(strings.Replace(e.Name, "NOT", "NOT ", 1), e.Args, "", "", true)
	default:
		s.list("", e.Args, " "+e.Name+" ", "", e.Name != "AND" || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Is("OR") }))
	}
}

func showConstant(e *Expr) string {
	switch n, _ := e.Int(); {
	case e.IsNull():
		return "NULL"
	case e.Type.Kind == sqltype.DayInterval:
		return eventtime.FormatDuration(time.Duration(n) * time.Microsecond)
	case e.Type.Kind == sqltype.MonthInterval:
		return strconv.FormatInt(n, 10) + "mo"
	case e.Type.IsNumber(), e.Type.Kind == sqltype.Boolean:
		return strings.ToUpper(string(e.Value.AppendPlain(nil, 0)))
	case e.Type.Kind == sqltype.Time:
		return fmt.Sprintf("'%s'", time.UnixMicro(n).UTC().Format("15:04:05.999999"))
	}
	return "'" + strings.ReplaceAll(string(e.Value.AppendPlain(nil, 0)), "'", "''") + "'"
}
