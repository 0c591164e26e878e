// Package panics makes an operator's panic fail its job, and not the whole node.
package panics

import (
	"fmt"
	"runtime/debug"
)

// Panic is what Catch recovered.
type Panic struct {
	Cause any
	Stack []byte
}

func (p *Panic) Error() string { return fmt.Sprintf("panic: %v\n%s", p.Cause, p.Stack) }

// Catch returns work's error, or a *Panic.
func Catch(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &Panic{cause, debug.Stack()}
		}
	}()
	return work()
}

// Blame is Catch with a message that says what was being done.
func Blame(doing string, work func() error) error {
	err := Catch(work)
	if caught, ok := err.(*Panic); ok { //nolint:errorlint // A wrapped one has been explained already.
		return fmt.Errorf("%s panicked: %v; this is a bug in the operator\n%s", doing, caught.Cause, caught.Stack)
	}
	return err
}
