package jobs

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql"
	"github.com/tidemark/tidemark/jobs/sql/stored"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/graph"
)

// LanguageOf reports whether a file's extension says that it is SQL, and whether it says anything.
func LanguageOf(file string) (isScript, named bool) {
	extension := strings.ToLower(filepath.Ext(file))
	return extension == ".sql", slices.Contains([]string{".sql", ".yaml", ".yml", ".json"}, extension)
}

// IsScript reports whether the text is SQL. It goes by the file's extension, or failing that by the first word.
func (d Definition) IsScript() bool {
	if isScript, named := LanguageOf(d.File); named {
		return isScript
	}
	script, err := document.Open(d.File, d.Text)
	return err == nil && syntax.StartsWithStatement(script.Characters())
}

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

// compileScript runs the stored plan if that is this script's, and otherwise a new one, by way of its stored form.
func (c *compiler) compileScript() (g *graph.Graph, err error) {
	if c.document, err = document.Open(c.File, c.Text); err != nil {
		return nil, err
	}
	key := stored.KeyOf(c.document.Characters(), c.Env)
	if c.script, err = key.Open(c.Plan); err != nil {
		return nil, fmt.Errorf("%s: %w", c.File, err)
	}
	isNew := c.script == nil
	if isNew {
		plan, err := sql.Compile(c.document, c.Env, &operator.Planner{Dir: c.Dir, Extensions: c.registry.Registry})
		if err != nil {
			return nil, err
		}
		c.script = stored.Encode(plan, c.document.Secrets())
		if c.Plan, err = key.Seal(c.script); err != nil {
			return nil, err
		}
	}
	if g, err = c.compilePlan(); err != nil && !isNew {
		err = errors.Join(err, fmt.Errorf("%s: this is the plan that is stored with its state; to plan it anew, make any edit to the script", c.File))
	}
	return g, err
}

func (c *compiler) compilePlan() (g *graph.Graph, err error) {
	for _, password := range c.script.GetPasswords() {
		c.document.AddSecrets(string(password))
	}
	switch {
	case c.script.GetJob() != nil:
		c.document.Root = stored.Tree(c.script.GetJob())
		c.document.Conceal(c.document.Root, c.Env)
		if g, err = c.compile(); err != nil {
			return nil, err
		}
		c.addClocks()
	case len(c.script.GetAnswers()) == 0:
		return nil, fmt.Errorf("%s: the script runs nothing and prints nothing; add an INSERT INTO or a SELECT", c.File)
	default:
		g = &graph.Graph{Name: c.defaultName(), Dir: c.Dir}
	}
	g.Plan, g.Answers = c.Plan, c.shown(c.script.GetAnswers())
	return g, nil
}

func (c *compiler) shown(text []byte) string {
	return strings.ToValidUTF8(c.document.Concealer().Replace(string(text)), "\uFFFD")
}
