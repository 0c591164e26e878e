// Package joined takes apart what errors.Join made.
package joined

import (
	"errors"
	"reflect"
)

var joinType = reflect.TypeOf(errors.Join(errors.ErrUnsupported))

// Parts returns nil for any other error. That includes one from fmt.Errorf with
// several %w, which unwraps in the same way but has words of its own.
func Parts(err error) []error {
	if join, ok := err.(interface{ Unwrap() []error }); ok && reflect.TypeOf(err) == joinType {
		return join.Unwrap()
	}
	return nil
}
