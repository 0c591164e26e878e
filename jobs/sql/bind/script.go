// Package bind runs a script's statements against a catalog, and turns its queries into logical plans.
// Within it, faults are reported with syntax.Fail.
package bind

import (
	"errors"
	"strconv"

	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// Script is what a script comes to.
type Script struct {
	// Sinks has one node for each table that it writes, and for each query that it prints.
	Sinks []*logical.Node
	// Settings has a job file's top level, as it was set at the last of those.
	Settings *document.Node
	Reports  []Report
}

// Report is the answer to a SHOW, a DESCRIBE or a SET with no key. That to an EXPLAIN is the plan of some Sinks.
type Report struct {
	Text  string
	Sinks []*logical.Node
}

// errReported ends a statement that uses a table or a view whose own statement has failed.
var errReported = errors.New("already reported")

type binder struct {
	text []rune
	// session is replaced, never changed, since plans keep it.
	session  *scalar.Session
	settings settings
	catalog  catalog
	job      *job
	result   Script
	// views has those that have been bound since a statement last changed what they could mean.
	views map[*view]*logical.Node
	// gappedHops has the place of the slide of each HOP function that leaves gaps between its windows.
	gappedHops map[*logical.Shape]int
	// columns counts those of all nodes so far.
	columns int
}

// Bind reports the first fault of each statement.
func Bind(statements []syntax.Statement, text []rune, session scalar.Session) (_ Script, problems []document.Problem) {
	session.Zone = defaultZone
	b := &binder{text: text, session: &session, settings: settings{}, catalog: newCatalog(), job: newJob(), views: map[*view]*logical.Node{}, gappedHops: map[*logical.Shape]int{}}
	for _, statement := range statements {
		if problem := syntax.Catch(func() { b.run(statement) }); problem != nil && !errors.Is(problem.Err, errReported) {
			problems = append(problems, *problem)
		}
		if b.columns > mostColumnsInAll {
			break
		}
	}
	if problems == nil {
		if problem := syntax.Catch(func() {
			b.result.Sinks = b.job.sinks(b)
			checkNotOwnOutput(b.result.Sinks)
		}); problem != nil {
			problems = append(problems, *problem)
		}
	}
	return b.result, problems
}

func (b *binder) run(statement syntax.Statement) {
	switch s := statement.(type) {
	case *syntax.CreateTable:
		b.createTable(s)
	case *syntax.CreateView:
		b.createView(s)
	case *syntax.CreateFunction:
		b.createFunction(s)
	case *syntax.CreateSpace:
		b.catalog.createSpace(s)
	case *syntax.Drop:
		b.catalog.drop(s)
		clear(b.views)
	case *syntax.Alter:
		b.alter(s)
		clear(b.views)
	case *syntax.Use:
		b.catalog.use(s)
	case *syntax.Set:
		b.set(s)
	case *syntax.Reset:
		b.reset(s)
	case *syntax.Show:
		b.report(b.show(s))
	case *syntax.Insert:
		b.insert(s)
	case *syntax.StatementSet:
		for _, insert := range s.Inserts {
			b.insert(insert)
		}
	case *syntax.Print:
		b.print(s)
	case *syntax.Explain:
		b.explain(s)
	}
}

func (b *binder) report(text string) { b.result.Reports = append(b.result.Reports, Report{Text: text}) }

// explain binds a statement as a job of its own, which does not run.
func (b *binder) explain(s *syntax.Explain) {
	if create, ok := s.Statement.(*syntax.CreateTable); ok && create.As != nil {
		defer b.catalog.restorer()()
	} else if _, isCreation := s.Statement.(interface{ Created() syntax.Path }); isCreation {
		syntax.Fail(s.At, "only what runs has a plan; explain a SELECT, an INSERT, a statement set or a CREATE TABLE ... AS")
	}
	running, settings := b.job, b.result.Settings
	defer func() { b.job, b.result.Settings = running, settings }()
	b.job = newJob()
	b.run(s.Statement)
	b.result.Reports = append(b.result.Reports, Report{Sinks: b.job.sinks(b)})
}

// owner is a name in the script, after which the operators of a query are named.
type owner struct {
	name, view string
	// counts has how often each name has been given to each kind of node.
	counts map[string]int
}

func newOwner(name, view string) *owner { return &owner{name, view, map[string]int{}} }

// nameFor names a node that keeps state. The table that it reads is part of that, so that a further one
// in the same statement is seldom taken for it after an edit.
func (o *owner) nameFor(kind string, input *logical.Node) string {
	for input.Inputs != nil {
		input = input.Inputs[0]
	}
	name := o.name
	if scan, ok := input.Op.(logical.Scan); ok {
		name += "-" + scan.Table.Name
	}
	if o.counts[name+" "+kind]++; o.counts[name+" "+kind] > 1 {
		name += "-" + strconv.Itoa(o.counts[name+" "+kind])
	}
	return name
}
