package tidemark_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/tidemark/tidemark"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/typed"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type number struct {
	N    int
	Time time.Time
}

// numbers counts to 1,000 in each of two partitions. If reached is set, it stops half way.
type numbers struct{ reached func() }

func (numbers) Partitions(context.Context) ([]string, error) { return []string{"a", "b"}, nil }

func (s numbers) Read(ctx context.Context, _ string, from int, emit func(number, int) error) error {
	for n := from; n < 1000; n++ {
		if n == 500 && s.reached != nil {
			<-ctx.Done()
			return ctx.Err()
		}
		if err := emit(number{n, time.Unix(int64(n), 0)}, n+1); err != nil {
			return err
		}
	}
	return nil
}

// each calls a function for each row, beside the actor, and passes the row on.
type each struct{ call func(number) }

func (e each) Build(b *typed.Builder) error {
	out := typed.NewOutput[number](b, "")
	typed.HandleAsync(b, "input", 8,
		func(_ context.Context, n number) (number, error) { e.call(n); return n, nil },
		func(c *typed.Context, _, n number) error { out.Emit(c, n); return nil })
	return nil
}

func summing(place string) *tidemark.Job {
	job := tidemark.NewJob("sum").Set("parallelism", 3)
	last := job.Add("numbers", "numbers")
	if place == "before" {
		last = last.Then("watched", "each")
	}
	last = last.Then("timed", "watermark").Set("time", "time").Set("emit", "per-record")
	if place == "after" {
		last = last.Then("watched", "each")
	}
	last.Then("tens", "window").Set("tumbling", 10*time.Second).Set("aggregate", tidemark.Set("n", "sum(n)")).
		Then("all", "window").Set("tumbling", time.Hour).Set("aggregate", tidemark.Set("total", "sum(n)")).
		Then("out", "stdout-sink")
	return job
}

func extensions(source numbers, call func(number)) []operator.Extension {
	return []operator.Extension{typed.Source("numbers", "", source), typed.Operator("each", "", each{call})}
}

func TestACancelledRunResumes(t *testing.T) {
	for _, place := range []string{"before", "after"} {
		ctx, cancel := context.WithCancel(t.Context())
		var out bytes.Buffer
		options := tidemark.RunOptions{State: t.TempDir(), Stdout: &out, Extensions: extensions(numbers{cancel}, func(n number) {
			if n.N == 499 {
				cancel()
			}
		})}
		if status, err := tidemark.Run(ctx, summing(place), options); !errors.Is(err, context.Canceled) || status.State != "suspended" || status.Read < 500 {
			t.Fatalf("%+v, %v", status, err)
		}
		options.Extensions, options.Parallelism = extensions(numbers{}, func(number) {}), 2
		for range 2 {
			if status, err := tidemark.Run(t.Context(), summing(place), options); err != nil || status.Late > 0 {
				t.Fatalf("%+v, %v", status, err)
			}
		}
		if got := out.String(); strings.Count(got, "\n") != 1 || !strings.Contains(got, `"total":999000}`) {
			t.Errorf("%s the watermark: %s", place, got)
		}
	}
}

func TestAFullLimitEndsAnEndlessJob(t *testing.T) {
	job := tidemark.NewJob("first").Set("parallelism", 2)
	job.Add("endless", "generator-source").Then("first", "limit").Set("n", 10).Then("out", "stdout-sink")
	var out bytes.Buffer
	status, err := tidemark.Run(t.Context(), job, tidemark.RunOptions{Stdout: &out})
	if err != nil || status.State != "finished" || strings.Count(out.String(), "\n") != 10 {
		t.Errorf("%+v, %v, after printing %s", status, err, &out)
	}
}

func TestCancellingWithoutState(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	status, err := tidemark.Run(ctx, summing("after"), tidemark.RunOptions{Extensions: extensions(numbers{cancel}, func(number) { cancel() })})
	if !errors.Is(err, context.Canceled) || status.State != "cancelled" {
		t.Errorf("%+v, %v", status, err)
	}
}

func TestAPanicFailsOnlyItsJob(t *testing.T) {
	var runs sync.WaitGroup
	runs.Go(func() {
		_, err := tidemark.Run(t.Context(), summing("after"), tidemark.RunOptions{Extensions: extensions(numbers{}, func(number) { panic("out of cheese") })})
		for _, want := range []string{`operator "watched"`, "out of cheese", "run_test.go"} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("no %q in: %v", want, err)
			}
		}
	})
	if _, err := tidemark.Run(t.Context(), summing("after"), tidemark.RunOptions{Stdout: &bytes.Buffer{}, Extensions: extensions(numbers{}, func(number) {})}); err != nil {
		t.Error(err)
	}
	runs.Wait()
}

func TestTheBuilderKeepsTextAsItIs(t *testing.T) {
	const odd = "${HOME} \"a\": #\\ \u00e9\u2028\t{null}"
	path := filepath.Join(t.TempDir(), "${HOME} #1.json")
	var out bytes.Buffer
	job := tidemark.NewJob("odd")
	job.Add("in", "file-source").Set("paths", path).Set("format", "json").Set("schema", tidemark.Set(odd, tidemark.Set("type", "int").Set("from", "null"))).
		Then("out", "stdout-sink").Set("format", "csv")
	if err := os.WriteFile(path, []byte(`{"null": 1}`), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := tidemark.Run(t.Context(), job, tidemark.RunOptions{Stdout: &out})
	if want := `"` + strings.ReplaceAll(odd, `"`, `""`) + "\"\n1\n"; err != nil || out.String() != want {
		t.Errorf("got %q, %v", out.String(), err)
	}
}

func TestValidate(t *testing.T) {
	added := extensions(numbers{}, nil)
	if err := tidemark.Validate(t.Context(), summing("after"), added...); err != nil {
		t.Error(err)
	}
	for cause, err := range map[string]error{
		`sum:5:11: operator "numbers": unknown type`: tidemark.Validate(t.Context(), summing("after")),
		"adds the operator each twice":               tidemark.Validate(t.Context(), summing("after"), append(added, added[1])...),
		`"checkpoint" cannot be a map`:               tidemark.Validate(t.Context(), summing("after").Set("checkpoint", map[string]string{})),
	} {
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("no %q in: %v", cause, err)
		}
	}
}
