// Package starter drafts a job from a look at its input.
package starter

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/operators/format"
	"github.com/tidemark/tidemark/runtime/catalog"
)

// Request says what to draft a job for.
type Request struct {
	// Path is the input as the job will name it, and Dir the absolute folder that the job will be in.
	Path, Dir string
	// Encoding and Timezone are the source's settings, if the user has given them.
	Encoding, Timezone string
	// SQL asks for a script in place of a job file.
	SQL      bool
	Registry *catalog.Registry
}

// Job is a drafted job file or script.
type Job struct {
	Text string
	// Summary says in a sentence what the job does.
	Summary string
	// Notes are what its user should know, and Questions what they must settle in the file before it runs.
	Notes, Questions []string
}

// draft is all that has been decided about a job.
type draft struct {
	source
	fields []*field
	// arrays are the paths of JSON arrays that hold objects.
	arrays []string
	// orders lists the values of date_order that the user must choose among.
	orders []string
	// usualOrder is the date_order that the kind of log has, if that is known.
	usualOrder            string
	asksDecimal, asksTime bool
	notes, questions      []string

	// timings has the event time, or if asksTime is set, those to choose among.
	timings []timing
	// time is the first one's first field, or nil if rows have no time.
	time *field
	// lacksYear leaves the year to the source, and assumedYear is one that the timing spells out.
	assumedYear int
	lacksYear   bool
	otherTimes  []*field
	key, value  *field
	spread      spread
}

// Draft reads the whole input through a real file-source, first as text to learn
// its types and then with those types, so that the job is known to read it.
func Draft(ctx context.Context, request Request) (*Job, error) {
	in := &input{ctx: ctx, Request: request}
	if err := request.check(); err != nil {
		return nil, err
	}
	d, err := in.decide()
	if err != nil {
		return nil, err
	}
	if request.SQL {
		return in.script(d)
	}
	return in.jobFile(d)
}

func (in *input) decide() (*draft, error) {
	d, err := in.sniff()
	if err == nil {
		d, err = in.learn(d)
	}
	if err != nil {
		return nil, in.blameMixture(err)
	}
	if err = in.measure(d); (err != nil || d.spread.bad.count > 0) && d.find(func(f *field) bool { return f.nested != nil }) != nil {
		err = in.checkNested(d)
	}
	if err == nil {
		d, err = in.weighMixture(d)
	}
	if err != nil {
		return nil, err
	}
	if err := in.findLeapYear(d); err != nil {
		return nil, err
	}
	d.checkTimes()
	d.chooseKeyAndValue()
	d.noteLeftovers()
	return d, nil
}

func (in *input) jobFile(d *draft) (*Job, error) {
	job := d.write()
	_, err := in.compile(strings.Replace(job.Text, "\n    # time: ", "\n    time: ", 1))
	return in.unlessInvalid(job, err)
}

func (in *input) unlessInvalid(job *Job, err error) (*Job, error) {
	if err != nil {
		return nil, fmt.Errorf("no valid job could be drafted for %s; write one by hand: %w", in.Path, err)
	}
	return job, nil
}

// check finds mistakes in the settings that the user gave, before a job file can be blamed for them.
func (r Request) check() error {
	_, err := (&format.Settings{Format: "lines", Encoding: r.Encoding, Timezone: r.Timezone}).Compile()
	return err
}

// learn gives a draft its types. It turns to a JSON array's elements if the
// objects around them are just a wrapper, or have no time while they do.
func (in *input) learn(d *draft) (*draft, error) {
	rows, err := in.survey(d)
	if err != nil {
		return nil, err
	}
	d.chooseTypes()
	if d.time != nil && rows > 1 {
		return d, nil
	}
	if d.headerless && d.time == nil && !d.asksTime {
		return in.learnAsLog(d)
	}
	chosen, arrays := d, slices.Clone(d.arrays)
	for i := 0; i < min(len(arrays), mostArraysTried); i++ {
		inner, err := in.sniffJSON(arrays[i])
		if err != nil {
			return nil, err
		}
		if _, err := in.survey(inner); err != nil {
			return nil, err
		}
		if inner.chooseTypes(); inner.time != nil {
			return inner, nil
		}
		if rows == 1 && (chosen == d || chosen.onlyWraps(inner)) {
			chosen = inner
		}
		for _, deeper := range inner.arrays {
			if strings.HasPrefix(deeper, arrays[i]+".") {
				arrays = appendNew(arrays, deeper)
			}
		}
	}
	return chosen, nil
}

const mostArraysTried = 5

// onlyWraps reports whether the elements of a draft's array have nothing to read but the other's array.
func (d *draft) onlyWraps(inner *draft) bool {
	within := d.explode + "."
	return strings.HasPrefix(inner.explode, within) && d.find(func(f *field) bool { return strings.HasPrefix(f.from, within) && !slices.Contains(d.arrays, f.from) }) == nil
}

// learnAsLog turns from a table that has no header and no time, if its lines have one.
func (in *input) learnAsLog(table *draft) (*draft, error) {
	sample, _, err := in.sample()
	if err != nil {
		return nil, err
	}
	log, err := in.sniffLog(sample)
	if log == nil {
		return table, err
	}
	if log, err = in.learn(log); err == nil && log.time == nil && !log.asksTime {
		return table, nil
	}
	return log, err
}

// say puts a part of a note in the draft's language.
func (d *draft) say(text advice.Text, args ...any) string {
	return advice.Subject{InScript: d.inSQL}.Say(text, args...)
}

func (d *draft) mark() string { return d.say(advice.CommentMark) }

func (d *draft) note(format string, args ...any) {
	d.notes = append(d.notes, fmt.Sprintf(format, args...))
}

func (d *draft) ask(format string, args ...any) {
	d.questions = append(d.questions, printable(fmt.Sprintf(format, args...)))
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
