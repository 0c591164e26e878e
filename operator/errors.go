package operator

import (
	"errors"
	"fmt"
)

// SettingPath leads from an operator to one of its settings, by names and by
// list positions written as numbers: At("key", "0"), At("aggregate", "total").
type SettingPath []string

// At names a setting.
func At(path ...string) SettingPath { return path }

// Errorf blames the setting. The message gives the cause, then a semicolon and the remedy.
func (p SettingPath) Errorf(format string, args ...any) error {
	return p.Wrap(fmt.Errorf(format, args...))
}

// Wrap blames the setting for err, unless err is nil.
func (p SettingPath) Wrap(err error) error {
	if err == nil {
		return nil
	}
	return &SettingError{Path: p, Err: err}
}

// SettingError is a fault in one setting.
type SettingError struct {
	Path SettingPath
	Err  error
}

func (e *SettingError) Error() string { return e.Err.Error() }
func (e *SettingError) Unwrap() error { return e.Err }

type transientError struct{ error }

func (e transientError) Unwrap() error { return e.error }

// Transient marks an error that trying again may mend, so that the job restarts
// from its last checkpoint instead of failing.
func Transient(err error) error {
	if err == nil {
		return nil
	}
	return transientError{err}
}

// IsTransient reports whether err came from Transient.
func IsTransient(err error) bool {
	_, transient := errors.AsType[transientError](err)
	return transient
}
