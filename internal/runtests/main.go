// Command runtests is go test, followed by a list of what was skipped and why,
// which go test shows only among all the output of -v. It passes its arguments
// on, and with none tests ./...
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "go test:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) == 0 {
		args = []string{"./..."}
	}
	command := exec.Command("go", append([]string{"test", "-json"}, args...)...)
	command.Stderr = os.Stderr
	events, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	report(events, os.Stdout)
	return command.Wait()
}

type test struct{ Package, Test string }

type event struct {
	test
	Action, Output string
}

var logged = regexp.MustCompile(`(?m)^\s+\S+\.go:\d+: (.*)$`)

// report prints each package's result, the output of tests that fail, and then the skips by reason.
func report(events io.Reader, out io.Writer) {
	running, skipped := map[test]string{}, map[string][]string{}
	for lines := bufio.NewReader(events); ; {
		line, err := lines.ReadBytes('\n')
		var e event
		if json.Unmarshal(line, &e) != nil {
			e = event{Output: string(line)}
		}
		switch {
		case e.Test == "" && e.Action == "fail":
			// A panic or a timeout leaves tests with no result of their own.
			for unfinished, output := range running {
				if unfinished.Package == e.Package {
					fmt.Fprint(out, output)
				}
			}
		case e.Test == "":
			if e.Output != "PASS\n" && !strings.HasSuffix(e.Output, "[no test files]\n") {
				fmt.Fprint(out, e.Output)
			}
		case e.Action == "output":
			running[e.test] += e.Output
		case e.Action == "fail":
			fmt.Fprint(out, running[e.test])
			delete(running, e.test)
		case e.Action == "skip":
			reason := "no reason given"
			if messages := logged.FindAllStringSubmatch(running[e.test], -1); len(messages) > 0 {
				reason = messages[len(messages)-1][1]
			}
			skipped[reason] = append(skipped[reason], path.Base(e.Package)+"."+e.Test)
			delete(running, e.test)
		case e.Action == "pass":
			delete(running, e.test)
		}
		if err != nil {
			break
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(skipped)) {
		fmt.Fprintf(out, "\nSkipped: %s\n  %s\n", reason, strings.Join(slices.Sorted(slices.Values(skipped[reason])), "\n  "))
	}
}
