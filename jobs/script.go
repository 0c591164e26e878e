package jobs

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/catalog"
)

// IsScript reports whether the text is SQL.
func (d Definition) IsScript() bool { return strings.EqualFold(filepath.Ext(d.File), ".sql") }

func (d Definition) variables() []string {
	if !d.IsScript() {
		return document.Variables(d.Text)
	}
	script, err := document.Open(d.File, d.Text)
	if err != nil {
		return nil
	}
	return syntax.Variables(script.Characters())
}

// parse reads a job file's tree, or makes one from a script.
func (d Definition) parse(registry *catalog.Registry) (*document.Document, error) {
	if !d.IsScript() {
		return document.Parse(d.File, d.Text, d.Env)
	}
	script, err := document.Open(d.File, d.Text)
	if err != nil {
		return nil, err
	}
	plan, err := sql.Compile(script, d.Env, &operator.Planner{Dir: d.Dir, Extensions: registry})
	if err != nil {
		return nil, err
	}
	fmt.Fprint(os.Stdout, plan.Printed)
	if script.Root = plan.Job; plan.Job == nil {
		return nil, fmt.Errorf("%s: the script runs nothing; add an INSERT INTO or a SELECT", d.File)
	}
	script.Conceal(plan.Job, d.Env)
	return script, nil
}
