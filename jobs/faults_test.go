package jobs

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/runtime/keys"
)

var plainJob = job("in source", "out sink input: in")

var badJobs = []struct{ name, text, want string }{
	{"not a mapping", "a,b\n1,2", `1:1: a job file is a mapping; start it with "operators:" and list them below`},
	{"no operators", "name: x", `1:1: the job has no operators; add "operators:" and list them below, from a source to a sink`},
	{"misspelt operators", "operator: []", `1:1: unknown setting "operator"; did you mean "operators"?`},
	{"operators by id", "operators: {a: {}}", `1:12: operators must be a list; start each operator with "- id: NAME"`},
	{"top level", plainJob + "parallelism: 0\ncheckpoint: {interval: 0s, path: 'gs://b'}\nname: ''",
		"4:14: parallelism 0 is out of range; use 1 to GROUPS\n" +
			"5:24: the checkpoint interval must be above zero; use a duration such as 10s\n" +
			"5:34: checkpoints cannot be kept at this URL; give a folder or s3://BUCKET/PREFIX\n" +
			"6:7: the name is empty; give one, or remove it to use the file's"},
	{"bad id", job("a.b source", "out sink input: a.b"), `2:8: "a.b" cannot be an id; use 1 to 64 letters, digits, _ and -`},
	{"no id", plainJob + "- {type: sink, input: in}", "4:3: this operator has no id; add one, such as id: totals"},
	{"repeated id", job("in source", "in sink input: in"), `3:8: the id "in" is already used on line 2; give each operator its own`},
	{"unknown type", job("in source", "m mapp input: in", "out sink input: m"), `3:17: operator "m": unknown type "mapp"; did you mean "map"?`},
	{"misspelt input setting", job("in source", "out sink inputs: in"), `3:25: operator "out": unknown setting "inputs"; did you mean "input"?`},
	{"no input", job("in source", "out sink"), `3:3: operator "out": the setting "input" is missing; add it, with the id of the operator to read from`},
	{"empty union", job("in source", "out sink input: []"), `3:32: operator "out": input is an empty list; name at least one operator to read from`},
	{"unknown input", job("rows source", "out sink input: rws"), `3:32: operator "out": no operator has the id "rws"; did you mean "rows"?`},
	{"unknown side output", job("in source", "out sink input: in.error"), `3:32: operator "out": "in" has no side output "error"; did you mean "errors"?`},
	{"trace output", job("in source", "w watermark input: in", "out sink input: w.trace"), `4:32: operator "out": "w" has no side output "trace"; it has only its main output, so write w`},
	{"cycle", job("in source", "a map input: [in, c]", "b map input: a", "c map input: b", "out sink input: c"),
		`4:29: operator "b": rows would go round in a cycle, a -> b -> c -> a; read from an operator outside it`},
	{"reads a sink", plainJob + "- {id: b, type: sink, input: out}", `4:30: operator "b": "out" is a sink and has no output; read from the operator that feeds it`},
	{"twice in a union", job("in source", "out sink input: [in, in]"), `3:37: operator "out": "in" is listed twice, so each of its rows would count twice; remove one`},
	{"unequal union", job("a source columns: [x, y]", "b source columns: [x$, z]", "out sink input: [a, b]"),
		`4:36: operator "out": the inputs of a union need equal columns, but only "a" has y, and only "b" has z, and x is timestamp in "a" and string in "b"; make them equal with a map`},
	{"reordered union", job("a source columns: [x, y]", "b source columns: [y, x]", "out sink input: [a, b]"),
		`4:36: operator "out": the inputs of a union need equal columns, but their order is x, y in "a" and y, x in "b"; make them equal with a map`},
	{"no source", job("out sink input: in"), "2:1: the job has no source; add an operator that reads rows, such as a file-source"},
	{"no sink", job("in source"), "2:1: the job has no sink, so its results would go nowhere; add one, such as {id: results, type: stdout-sink, input: in}"},
	{"unread", job("in source", "m map input: in", "out sink input: in"), `3:3: operator "m": nothing reads its rows; name it as another operator's input, or remove it`},
	{"half-timed union", job("a source", "b source", "t watermark input: a", "m map input: [t, b]", "w window input: m", "out sink input: w"),
		`6:32: operator "w": a window needs event time, but "m" has no watermark upstream; add {id: timed, type: watermark, input: m, time: ts} and read from that`},
	{"revisions", job("a source", "t watermark input: a", "w window input: t, early: true", "m map input: [t, w]", "v window input: m", "out sink input: v"),
		`6:32: operator "v": "m" revises its results, and a window would count each revision as a new row; send them only to maps and sinks, or remove allowed_lateness and early upstream`},
	{"endless table", job("a source", "b source follow: true", "l lookup input: a, table: b", "out sink input: l"),
		`4:42: operator "l": a table is read in full first, but "b" never ends; use a source that ends, such as files without follow`},
	{"shared table source", job("a source", "m map input: a", "l lookup input: a, table: m", "out sink input: l"),
		`4:42: operator "l": "a" feeds both this table and the rows of "l", which could deadlock while the table is read; add a second source for the table alone`},
	{"table source in step with the input", job("a source", "b source", "l lookup input: a, table: b", "t watermark input: [l, b]", "out sink input: t"),
		`4:42: operator "l": "b" feeds both this table and the rows of "t", which could deadlock while the table is read; add a second source for the table alone`},
	{"watermark after a shuffle", job("a source", "t watermark input: a", "w window input: t", "u watermark input: w", "out sink input: u"),
		`5:35: operator "u": watermarks are made for each source partition, but the rows of "w" no longer come by partition; move this operator up, to just after the source or its filters and maps`},
	{"two paths to a watermark", job("a source", "m map input: a", "n map input: [a, m]", "t watermark input: n", "out sink input: t"),
		`5:35: operator "t": the rows of "a" arrive by two paths, so their order would depend on timing; assign watermarks before the paths part`},
	{"nested folders", job("a source", "x sink input: a, path: out/x", "y sink input: a, path: out/xy", "z sink input: a, path: ./out/"),
		`5:39: operator "z": its files would mix with those that "x" writes to /jobs/out/x; give each sink a folder of its own, outside the others`},
	{"two consoles", job("a source console: true", "b source console: true", "out sink input: [a, b]"),
		`3:3: operator "b": "a" already reads standard input, and each line can be read only once; use it as the input of several operators instead`},
	{"parallel single", job("a source console: true, parallelism: 2", "out sink input: a"),
		`2:53: operator "a": with these settings a source runs as one instance, not 2; remove its parallelism`},
	{"panic", job("a source", "out faulty input: a"), `3:3: operator "out": checking its settings panicked: oops; this is a bug in the operator`},
	{"independent faults in file order", job("out sink input: [m, b], path: ${OUT}", "m map input: a, key: [tz, ts, tx]", "a source", "b source follow: !x"),
		`2:46: operator "out": the environment variable OUT is not set; set it, give a default with ${OUT:-default}, or write $${ for a literal ${` + "\n" +
			`3:38: operator "m": the input has no column "tz"; did you mean "ts"?` + "\n" +
			`3:46: operator "m": the input has no column "tx"; did you mean "ts"?` + "\n" +
			`5:33: operator "b": YAML gives a leading ! a meaning of its own; quote the whole value: "!x"`},
}

func TestBadJobs(t *testing.T) {
	for _, c := range badJobs {
		t.Run(c.name, func(t *testing.T) {
			d := definition(c.text)
			d.Trace = true
			_, err := Compile(d, testRegistry)
			if got, want := headlines(err), strings.ReplaceAll(c.want, "GROUPS", fmt.Sprint(keys.Groups)); got != want {
				t.Errorf("\n got %s\nwant %s", got, want)
			}
		})
	}
}

func TestExcerptShowsTheLineAsWritten(t *testing.T) {
	_, err := Compile(definition(job("in source paths: ${SECRET}, folow: true", "out sink input: in")), testRegistry)
	want := `job.yaml:2:44: operator "in": unknown setting "folow"; did you mean "follow"?
  - {id: in, type: source, paths: ${SECRET}, folow: true}
                                             ^`
	if err == nil || err.Error() != want {
		t.Errorf("got\n%v\nwant\n%s", err, want)
	}
}

func FuzzCompile(f *testing.F) {
	for _, c := range badJobs {
		f.Add(c.text)
	}
	f.Add(plainJob)
	f.Add("x-a: &a {type: source}\noperators:\n  - <<: *a\n    id: \"i\\tn\"\n    paths: |\n      ${A:-b}\n  - ? !!str id\n    : *a\n")
	f.Fuzz(func(t *testing.T, text string) {
		g, err := Compile(definition(text), testRegistry)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "job.yaml:") {
				t.Errorf("the error has no place: %v", err)
			}
			return
		}
		for position, node := range g.Nodes {
			for _, edge := range node.Inputs {
				if edge.From >= position {
					t.Errorf("%s comes before its input", node.ID)
				}
			}
		}
	})
}
