package document

import "fmt"

// LocatedError is a fault at a line and column of a file, both counted from 1.
type LocatedError struct {
	File         string
	Line, Column int
	Err          error
	// Excerpt is the line as written and a caret below it, each after a newline. It may be empty.
	Excerpt string
}

func (e *LocatedError) Error() string {
	return fmt.Sprintf("%s:%d:%d: %v%s", e.File, e.Line, e.Column, e.Err, e.Excerpt)
}

func (e *LocatedError) Unwrap() error { return e.Err }
