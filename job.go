package tidemark

import (
	"encoding"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/jobs"
)

// Job is a graph of operators: a job file, the same built in Go, or a SQL script.
type Job struct {
	// file is set by ReadJob and NewScript, and the rest by NewJob.
	file      *jobs.Definition
	name      string
	settings  Settings
	operators []*Operator
}

// Settings is a mapping that keeps its order, as a schema or a list of aggregates needs.
type Settings []setting

type setting struct {
	name  string
	value any
}

// Set starts a mapping; see Settings.Set.
func Set(name string, value any) Settings { return Settings{}.Set(name, value) }

// Set returns the mapping with one more setting, or with a new value for one.
// A value is a string, bool, number, time.Duration, encoding.TextMarshaler,
// *Operator or Settings, or a slice of these. Text is taken as it is: ${NAME} is no variable.
func (s Settings) Set(name string, value any) Settings {
	s = slices.Clone(s)
	if i := slices.IndexFunc(s, func(other setting) bool { return other.name == name }); i >= 0 {
		s[i].value = value
		return s
	}
	return append(s, setting{name, value})
}

// Operator is one operator of a Job that is being built.
type Operator struct {
	job      *Job
	id       string
	settings Settings
}

// NewJob starts an empty job. Its relative paths start at the current folder.
func NewJob(name string) *Job { return &Job{name: name, settings: Set("name", name)} }

// ReadJob reads a job file or a SQL script, and the environment variables that it uses. It cannot be added to.
func ReadJob(path string) (*Job, error) {
	definition, err := jobs.ReadFile(path, os.LookupEnv)
	if err != nil {
		return nil, err
	}
	return &Job{file: &definition}, nil
}

// NewScript makes a job of SQL text, and reads the environment variables that it uses. It has this name
// unless the text sets pipeline.name, and its relative paths start at the current folder. It cannot be added to.
func NewScript(name, sql string) *Job {
	definition := jobs.Definition{Text: []byte(sql), File: name + ".sql"}.WithVariables(os.LookupEnv)
	return &Job{file: &definition}
}

// Set gives a setting of the job file's top level, such as parallelism; see Settings.Set.
func (j *Job) Set(name string, value any) *Job {
	j.settings = j.settings.Set(name, value)
	return j
}

// Add adds an operator of a type. Connect it by setting its inputs, or use Then.
func (j *Job) Add(id, kind string) *Operator {
	o := &Operator{job: j, id: id, settings: Set("id", id).Set("type", kind)}
	j.operators = append(j.operators, o)
	return o
}

// Then adds an operator that reads this one's main output.
func (o *Operator) Then(id, kind string) *Operator { return o.job.Add(id, kind).Set("input", o) }

// Side names a side output, such as "late", as the value of another operator's input.
func (o *Operator) Side(name string) string { return o.id + "." + name }

// Set gives one of the operator's settings, by its name in job files; see Settings.Set.
func (o *Operator) Set(name string, value any) *Operator {
	o.settings = o.settings.Set(name, value)
	return o
}

// MarshalText returns the job file or the script, whose lines are those that validation names.
func (j *Job) MarshalText() ([]byte, error) {
	if j.file != nil {
		if len(j.settings) > 0 || len(j.operators) > 0 {
			return nil, errors.New("a job from ReadJob or NewScript cannot be added to; edit its text, or build it all with NewJob")
		}
		return slices.Clone(j.file.Text), nil
	}
	var w jobWriter
	w.block(j.settings, "", "")
	w.WriteString("operators:\n")
	for _, o := range j.operators {
		w.block(o.settings, "  - ", "    ")
	}
	return []byte(w.String()), w.err
}

func (j *Job) definition() (jobs.Definition, error) {
	text, err := j.MarshalText()
	if err != nil {
		return jobs.Definition{}, err
	}
	definition := jobs.Definition{Text: text, File: j.name}
	if j.file != nil {
		definition = *j.file
	} else if definition.IsScript() {
		definition.File += ".yaml"
	}
	if definition.Dir == "" {
		definition.Dir, err = os.Getwd()
	}
	return definition, err
}

type jobWriter struct {
	strings.Builder
	err error
}

func (w *jobWriter) block(settings Settings, first, indent string) {
	for _, s := range settings {
		w.WriteString(first)
		w.setting(s)
		w.WriteByte('\n')
		first = indent
	}
}

func (w *jobWriter) setting(s setting) {
	if plain := s.name != "" && strings.Trim(s.name, "abcdefghijklmnopqrstuvwxyz_") == "" && s.name != "null"; plain {
		w.WriteString(s.name)
	} else {
		w.text(s.name)
	}
	w.WriteString(": ")
	w.value(s.name, s.value)
}

func (w *jobWriter) text(text string) {
	w.WriteString(strconv.Quote(strings.ReplaceAll(text, "${", "$${")))
}

func (w *jobWriter) each(open, end string, count int, item func(i int)) {
	w.WriteString(open)
	for i := range count {
		if i > 0 {
			w.WriteString(", ")
		}
		item(i)
	}
	w.WriteString(end)
}

func (w *jobWriter) value(name string, value any) {
	switch value := value.(type) {
	case *Operator:
		w.text(value.id)
	case time.Duration:
		w.text(eventtime.FormatDuration(value))
	case Settings:
		w.each("{", "}", len(value), func(i int) { w.setting(value[i]) })
	case encoding.TextMarshaler:
		text, err := value.MarshalText()
		w.err = errors.Join(w.err, err)
		w.text(string(text))
	default:
		w.plain(name, reflect.ValueOf(value))
	}
}

func (w *jobWriter) plain(name string, value reflect.Value) {
	switch kind := value.Kind(); {
	case kind == reflect.String:
		w.text(value.String())
	case kind == reflect.Bool, value.CanInt(), value.CanFloat():
		fmt.Fprintf(w, "%#v", value)
	case value.CanUint():
		fmt.Fprint(w, value.Uint())
	case kind == reflect.Slice:
		w.each("[", "]", value.Len(), func(i int) { w.value(name, value.Index(i).Interface()) })
	default:
		w.err = errors.Join(w.err, fmt.Errorf("the setting %q cannot be a %v; for a mapping, use tidemark.Set", name, kind))
	}
}
