package typed

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/tidemark/tidemark/eventtime"
)

func mustBeStruct[S any](name string, defaults S) {
	if reflect.TypeFor[S]().Kind() != reflect.Struct {
		panic(fmt.Sprintf("typed: the settings of %q are a %T; pass a struct, not a pointer, so that each job gets a copy", name, defaults))
	}
}

func mustFit(name string, err error) {
	if err != nil {
		panic(fmt.Sprintf("typed: %q: %v", name, err))
	}
}

func validate[S any](settings *S) error {
	if validator, ok := any(settings).(interface{ Validate() error }); ok {
		return validator.Validate()
	}
	if hasMethod(reflect.TypeFor[S](), "Validate") {
		return bug("its Validate method must take nothing and return an error")
	}
	return nil
}

// toTime gives the zero time for eventtime.None, and the last that there is for eventtime.End.
func toTime(micros int64) time.Time {
	if micros == eventtime.None {
		return time.Time{}
	}
	return time.UnixMicro(min(micros, eventtime.Latest)).UTC()
}

// toMicros gives eventtime.None for the zero time and any before it.
func toMicros(at time.Time) int64 {
	switch {
	case !at.After(time.Time{}):
		return eventtime.None
	case at.After(toTime(eventtime.Latest)):
		return eventtime.Latest
	}
	return at.UnixMicro()
}

// hasMethod catches an optional method with the wrong signature, which would silently never be called.
func hasMethod(t reflect.Type, names ...string) bool {
	if t.Kind() != reflect.Pointer {
		t = reflect.PointerTo(t)
	}
	return slices.ContainsFunc(names, func(name string) bool {
		_, found := t.MethodByName(name)
		return found
	})
}
