package advice

import (
	"cmp"
	"strings"
)

// FailedCall is the error of one call or operator in an expression, on one row.
type FailedCall struct {
	// Call is as a job file writes it. Given lists the values of its arguments, if it has any.
	Call, Given string
	Reason      error
}

func (f *FailedCall) Error() string { return f.after(f.Call) }

func (f *FailedCall) Unwrap() error { return f.Reason }

// InSQL leaves the call to the mark under the script's text.
func (f *FailedCall) InSQL(Subject) string { return f.after("") }

func (f *FailedCall) after(call string) string {
	if f.Given != "" {
		call = strings.TrimPrefix(call+", given "+f.Given, ", ")
	}
	return cmp.Or(call, "this call") + ": " + f.Reason.Error()
}
