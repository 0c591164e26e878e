// Package advice has the parts of messages that name what users wrote, in a job file's terms and in SQL's.
package advice

import (
	"fmt"
	"strings"
)

// Text is one piece of advice. Both forms are formats for the same arguments, in which {id} stands for an
// operator's id, {table} for the tables that its rows come from, and {late} and {errors} for their side tables.
//
// A Text whose JobFile form is plain is also an error. Code that knows no Subject puts it in its own with %w.
type Text struct{ JobFile, SQL string }

func (t Text) Error() string { return t.JobFile }

// InSQL makes it Worded.
func (t Text) InSQL(s Subject) string { return s.Say(t) }

// Worded is an error that a script's user is told in other words.
type Worded interface {
	error
	InSQL(Subject) string
}

// Subject is the operator that advice is about.
type Subject struct {
	ID string
	// InScript is set if it was planned from SQL. Tables are then those that its rows come from.
	InScript, IsSource bool
	Tables             []string
}

// For returns the Subject of an operator.Context. One that does not know it stands for a job file's.
func For(ctx any, id string) Subject {
	if knowing, ok := ctx.(interface{ Subject() Subject }); ok {
		return knowing.Subject()
	}
	return Subject{ID: id}
}

// Say puts a Text into words.
func (s Subject) Say(t Text, args ...any) string {
	format := t.JobFile
	if s.InScript {
		format = t.SQL
	}
	names := strings.NewReplacer("{id}", s.ID, "{table}", s.tables(""), "{late}", s.tables("$late"), "{errors}", s.tables("$errors"))
	return fmt.Sprintf(names.Replace(format), args...)
}

// tables is part of a format.
func (s Subject) tables(suffix string) string {
	if len(s.Tables) == 0 {
		return "TABLE" + suffix
	}
	return strings.ReplaceAll(strings.Join(s.Tables, suffix+" or ")+suffix, "%", "%%")
}

// Reword returns an error whose Worded parts are in the subject's language.
func (s Subject) Reword(err error) error {
	if !s.InScript || err == nil {
		return err
	}
	return reworded{err, s.replaceParts(err.Error(), err)}
}

func (s Subject) replaceParts(text string, err error) string {
	if part, ok := err.(Worded); ok { //nolint:errorlint // Each link of the chain is visited.
		// Advice ends a message, and users' data that reads like it comes before.
		if before, after, found := cutLast(text, part.Error()); found {
			text = before + part.InSQL(s) + after
		}
	}
	switch wrapper := err.(type) { //nolint:errorlint // As above.
	case interface{ Unwrap() error }:
		text = s.replaceParts(text, wrapper.Unwrap())
	case interface{ Unwrap() []error }:
		for _, inner := range wrapper.Unwrap() {
			text = s.replaceParts(text, inner)
		}
	}
	return text
}

func cutLast(text, part string) (before, after string, found bool) {
	at := strings.LastIndex(text, part)
	if at < 0 {
		return text, "", false
	}
	return text[:at], text[at+len(part):], true
}

type reworded struct {
	error
	text string
}

func (r reworded) Error() string { return r.text }
func (r reworded) Unwrap() error { return r.error }
