package scalar

import (
	"errors"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// choices may leave out any argument but the first.
var choices = strings.Fields("CASE IF COALESCE IFNULL ELT")

// RefuseUnreadable fails at constant text that does not convert, unless it is in a branch that may never be taken.
func RefuseUnreadable(all ...*Expr) {
	seen := map[*Expr]bool{}
	var visit func(*Expr)
	visit = func(e *Expr) {
		if seen[e] {
			return
		}
		seen[e] = true
		if err := e.unreadable; err != nil {
			if call, ok := errors.AsType[*advice.FailedCall](err); ok {
				err = call.Reason
			}
			// The remedy that follows is for a row's text.
			cause, _, _ := strings.Cut(err.Error(), "; ")
			syntax.Fail(e.Args[0].At, "%s; correct the text in the script", cause)
		}
		reached := e.Args
		switch {
		case slices.Contains(choices, e.Name):
			reached = e.Args[:min(1, len(e.Args))]
		case e.Is("AND") && MayAlwaysBe(false, e.Args), e.Is("OR") && MayAlwaysBe(true, e.Args):
			reached = nil
		}
		for _, arg := range reached {
			visit(arg)
		}
	}
	for _, e := range all {
		visit(e)
	}
}

// MayAlwaysBe reports whether one of some conditions may have this value whatever the row, as a test of a variable does.
func MayAlwaysBe(truth bool, conditions []*Expr) bool {
	return slices.ContainsFunc(conditions, func(e *Expr) bool {
		if n, known := e.Int(); known {
			return (n != 0) == truth
		}
		for part := range e.All() {
			if part.Kind == Column || part.unreadable != nil {
				return false
			}
		}
		return true
	})
}
