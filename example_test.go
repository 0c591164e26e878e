package tidemark_test

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/tidemark/tidemark"
)

func ExampleRun() {
	job := tidemark.NewJob("counts")
	counts := job.Add("events", "stdin-source").Set("format", "csv").Set("schema", tidemark.Set("ts", "timestamp(unix_s)")).
		Then("timed", "watermark").Set("time", "ts").Set("delay", 3*time.Second).
		Then("counts", "window").Set("tumbling", 5*time.Second).Set("aggregate", tidemark.Set("n", "count()"))
	counts.Then("results", "stdout-sink")
	job.Add("stragglers", "discard-sink").Set("input", counts.Side("late"))

	status, err := tidemark.Run(context.Background(), job, tidemark.RunOptions{Stdin: strings.NewReader("ts\n1\n4\n8\n4\n")})
	fmt.Println(status.State, status.Late, err)
	// Output:
	// {"window_start":"1970-01-01T00:00:00Z","window_end":"1970-01-01T00:00:05Z","n":2}
	// {"window_start":"1970-01-01T00:00:05Z","window_end":"1970-01-01T00:00:10Z","n":1}
	// finished 1 <nil>
}

func ExampleJob_MarshalText() {
	job := tidemark.NewJob("copy").Set("parallelism", 2)
	job.Add("in", "file-source").Set("paths", []string{"a.csv", "b.csv"}).Set("schema", tidemark.Set("id", "int")).
		Then("out", "file-sink").Set("path", "out")
	text, _ := job.MarshalText()
	fmt.Print(string(text))
	// Output:
	// name: "copy"
	// parallelism: 2
	// operators:
	//   - id: "in"
	//     type: "file-source"
	//     paths: ["a.csv", "b.csv"]
	//     schema: {id: "int"}
	//   - id: "out"
	//     type: "file-sink"
	//     input: "in"
	//     path: "out"
}
