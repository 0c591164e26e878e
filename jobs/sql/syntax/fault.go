// Package syntax reads a script in Flink's SQL into a tree. Every part of the tree has
// its offset in the script, in characters, as At.
package syntax

import (
	"fmt"

	"github.com/tidemark/tidemark/jobs/document"
)

// fault unwinds from Fail to Catch.
type fault document.Problem

// Fail gives up the work within Catch. The message gives the cause, then a semicolon and the remedy.
// All the packages that compile a script report so, since they recurse and can never carry on.
func Fail(at int, format string, args ...any) {
	panic(fault{Offset: at, Err: fmt.Errorf(format, args...)})
}

// Check is Fail for an error that may be nil.
func Check(at int, err error) {
	if err != nil {
		Fail(at, "%w", err)
	}
}

// Unsupported is Fail for what Flink has and tidemark has not.
func Unsupported(at int, what, remedy string) { Fail(at, "%s is not supported; %s", what, remedy) }

// Catch returns the problem with which work failed, or nil.
func Catch(work func()) (problem *document.Problem) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case fault:
			problem = (*document.Problem)(&cause)
		default:
			panic(cause)
		}
	}()
	work()
	return nil
}
