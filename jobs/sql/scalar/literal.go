package scalar

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

func (s *Session) literal(l *syntax.Literal) *Expr {
	switch l.Kind {
	case syntax.NullLiteral:
		return NewNull(l.At, sqltype.Type{})
	case syntax.BooleanLiteral:
		return NewBool(l.At, l.Text == "TRUE")
	case syntax.NumberLiteral:
		return numberLiteral(l)
	case syntax.StringLiteral:
		return NewText(l.At, sqltype.Sized(sqltype.Char, utf8.RuneCountInString(l.Text)), l.Text)
	case syntax.BytesLiteral:
		return NewText(l.At, sqltype.Sized(sqltype.Binary, len(l.Text)), l.Text)
	default:
		return s.timeLiteral(l)
	}
}

func numberLiteral(l *syntax.Literal) *Expr {
	if strings.ContainsAny(l.Text, "eE") {
		value, err := strconv.ParseFloat(l.Text, 64)
		if err != nil {
			syntax.Fail(l.At, "this number is too large for a DOUBLE; use a smaller one")
		}
		return NewConstant(l.At, sqltype.Of(sqltype.Double), batch.Column{Type: batch.Float, Floats: []float64{value}})
	}
	if n, err := strconv.ParseInt(strings.TrimSuffix(l.Text, "."), 10, 64); err == nil {
		if n >= math.MinInt32 && n <= math.MaxInt32 {
			return NewInt(l.At, sqltype.Of(sqltype.Int), n)
		}
		return NewInt(l.At, sqltype.Of(sqltype.BigInt), n)
	}
	number, err := batch.ParseDecimal(l.Text)
	if err != nil {
		syntax.Fail(l.At, "a DECIMAL has at most %d digits; round the number, or make it a DOUBLE by ending it with e0", batch.MaxPrecision)
	}
	// Zeros at the start count, so 0.05 is a DECIMAL(3, 2).
	digits := len(strings.TrimPrefix(l.Text, "-")) - strings.Count(l.Text, ".")
	t := sqltype.DecimalOf(min(digits, batch.MaxPrecision), number.Scale)
	value := batch.Column{Type: t.Column()}
	value.AppendUnscaled(number.Unscaled)
	return NewConstant(l.At, t, value)
}
