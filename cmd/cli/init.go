package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/cmd/starter"
	"github.com/tidemark/tidemark/jobs"
	"github.com/tidemark/tidemark/runtime/catalog"
)

// toStdout as --output writes no file.
const toStdout = "-"

func initCommand(registry *catalog.Registry) *cobra.Command {
	var output, encoding, timezone string
	var asSQL bool
	command := &cobra.Command{
		Use: "init FILE", Short: "Look at a file, and write a job that runs on it", Args: oneInput,
		Long: "Read a file of CSV, JSON, logs or Parquet, and write a commented job with its schema, time column, delay, key and window.\n" +
			"The job is printed, and saved in the current folder under the file's name, with .yaml or .sql. No file is ever overwritten.",
		Example: "  tidemark init readings.csv && tidemark run readings.yaml\n  tidemark init --sql readings.csv\n  tidemark init logs/access.log.gz -o jobs/traffic.yaml",
		RunE: func(command *cobra.Command, args []string) error {
			target := output
			if target == "" {
				target = starter.JobName(args[0]) + map[bool]string{false: ".yaml", true: ".sql"}[asSQL]
			}
			// A job's language goes by its file's name.
			isScript, named := jobs.LanguageOf(target)
			if asSQL && named && !isScript {
				return wrong(fmt.Errorf("%s would be read as a job file, not as SQL; give it a name that ends in .sql", target))
			}
			// The shell has made the file already in: tidemark init a.csv > a.yaml
			if isStdout(target) {
				target = toStdout
			}
			request, err := starterRequest(args[0], target)
			if err != nil {
				return wrong(err)
			}
			request.Registry, request.Encoding, request.Timezone, request.SQL = registry, encoding, timezone, asSQL || isScript
			job, err := starter.Draft(command.Context(), request)
			if err != nil {
				return wrong(err)
			}
			return deliver(job, target, output == "")
		},
	}
	command.Flags().StringVarP(&output, "output", "o", "", "save the job in this new `file` and do not print it, or with -, only print it")
	command.Flags().BoolVar(&asSQL, "sql", false, "write a SQL script in place of a job file")
	command.Flags().StringVar(&encoding, "encoding", "", "the `name` of the file's encoding, such as windows-1252, if it is not UTF-8 and has no byte order mark")
	command.Flags().StringVar(&timezone, "timezone", "", "the `zone` of times that name none, such as Europe/Berlin (default UTC)")
	return command
}

// oneInput takes several files for a pattern that the shell has expanded.
func oneInput(command *cobra.Command, args []string) error {
	if len(args) > 1 {
		if _, err := os.Stat(args[1]); err == nil {
			pattern := filepath.Join(filepath.Dir(args[0]), "*"+filepath.Ext(args[0]))
			return fmt.Errorf("init takes one file or pattern, and was given %d files; quote a pattern so that the shell leaves it alone: tidemark init %s", len(args), shellWord(pattern))
		}
	}
	return needs("a file of CSV, JSON, logs or Parquet", 0)(command, args)
}

func isStdout(path string) bool {
	file, err := os.Stat(path)
	stdout, stdoutErr := os.Stdout.Stat()
	return err == nil && stdoutErr == nil && os.SameFile(file, stdout)
}

// starterRequest names the input as the job must, since its paths start at its own folder.
func starterRequest(input, target string) (starter.Request, error) {
	if _, err := os.Lstat(target); err == nil && target != toStdout {
		return starter.Request{}, errExists(target)
	}
	dir, err := filepath.Abs(filepath.Dir(target))
	if err != nil || strings.Contains(input, "://") {
		return starter.Request{Path: input, Dir: dir}, err
	}
	switch info, err := os.Stat(input); {
	case input == "-" || err == nil && !info.IsDir() && !info.Mode().IsRegular():
		return starter.Request{}, fmt.Errorf("%s is a pipe or a device, and init reads its input more than once; save some of it in a file", input)
	case errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(input, "*?[{"):
		return starter.Request{}, fmt.Errorf("%s does not exist; check the path", input)
	}
	path, err := filepath.Abs(input)
	if relative, unrelated := filepath.Rel(dir, path); unrelated == nil && (!filepath.IsAbs(input) || filepath.IsLocal(relative)) {
		path = relative
	}
	if !utf8.ValidString(path) {
		err = fmt.Errorf("the path %q is not UTF-8, so a job file cannot hold it; rename the file", input)
	}
	return starter.Request{Path: filepath.ToSlash(path), Dir: dir}, err
}

func errExists(target string) error {
	return fmt.Errorf("%s exists, and init never overwrites a file; name a new one with -o FILE, or only print the job with -o -", target)
}

func deliver(job *starter.Job, target string, alsoPrint bool) error {
	if target != toStdout {
		if err := createJobFile(target, job.Text); err != nil {
			return err
		}
	}
	if target == toStdout || alsoPrint {
		if _, err := fmt.Print(job.Text); err != nil {
			return err
		}
	}
	if target != toStdout {
		fmt.Fprintf(os.Stderr, "Wrote %s. %s\n", target, job.Summary)
	}
	for _, note := range job.Notes {
		fmt.Fprintln(os.Stderr, "note:", note)
	}
	for _, question := range job.Questions {
		fmt.Fprintln(os.Stderr, "edit the job first:", question)
	}
	if target != toStdout {
		fmt.Fprintln(os.Stderr, "Run it with: tidemark run", shellWord(target))
	}
	return nil
}

func createJobFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return fmt.Errorf("%w; name another place with -o FILE", err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return wrong(errExists(path))
	} else if err != nil {
		return fmt.Errorf("%w; name another place with -o FILE", err)
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// shellWord quotes a path for a command that the user may paste.
func shellWord(path string) string {
	if !strings.ContainsAny(path, " \t\n'\"\\$`&|;<>()*?[]{}#~!") {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
