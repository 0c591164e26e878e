package jobs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tidemark/tidemark/jobs/document"
)

// Definition is all that a node needs to compile a job just as its submitter did.
type Definition struct {
	// Text is the job file or script as written.
	Text []byte
	// File is its name as the user typed it, for messages.
	File string
	// Dir is the absolute folder at which relative paths start.
	Dir string
	// Env holds the submitter's values of the variables that Text uses.
	Env map[string]string
	// Parallelism, if above 0, replaces the file's top-level parallelism.
	Parallelism int
	// Trace adds an operator that prints what the others tell of their work.
	Trace bool
	// Plan may be some script's graph.Graph.Plan. It runs if it was made from this Text and Env.
	// It comes only from a coordinator or from saved state, and is checked as a new plan is.
	Plan []byte
}

// ReadFile reads a job file, and looks up the environment variables that it uses.
// Faults in its text are left for Compile to report.
func ReadFile(path string, lookupEnv func(string) (string, bool)) (Definition, error) {
	text, err := readText(path)
	if err != nil {
		return Definition{}, err
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return Definition{}, fmt.Errorf("%s: cannot find the job file's folder: %w", path, err)
	}
	return Definition{Text: text, File: path, Dir: dir}.WithVariables(lookupEnv), nil
}

// WithPlan sets Plan.
func (d Definition) WithPlan(plan []byte) Definition {
	d.Plan = plan
	return d
}

// WithVariables looks up those that the text uses.
func (d Definition) WithVariables(lookupEnv func(string) (string, bool)) Definition {
	d.Env = map[string]string{}
	for _, name := range d.variables() {
		if value, set := lookupEnv(name); set {
			d.Env[name] = value
		}
	}
	return d
}

func readText(path string) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: there is no such job file; check the path", path)
	case err == nil && info.IsDir():
		return nil, fmt.Errorf("%s: this is a folder; name the job file in it, such as %s", path, filepath.Join(path, "job.yaml"))
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the job file: %w; check its path and permissions", err)
	}
	// One byte too many is enough for Compile to refuse it.
	text, err := io.ReadAll(io.LimitReader(file, document.MaxBytes+1))
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, fmt.Errorf("cannot read the job file: %w", err)
	}
	return text, nil
}
