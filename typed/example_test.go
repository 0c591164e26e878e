package typed_test

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/tidemark/tidemark"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/typed"
)

type Beat struct {
	Host string
	Time time.Time
}

// Beats is a source of a few rows. Its position is the index of the next one.
type Beats struct{}

func (Beats) Partitions(context.Context) ([]string, error) { return []string{"beats"}, nil }

func (Beats) Read(_ context.Context, _ string, from int, emit func(Beat, int) error) error {
	all := []Beat{{"db", time.Unix(0, 0)}, {"web", time.Unix(20, 0)}, {"web", time.Unix(40, 0)}}
	for i := from; i < len(all); i++ {
		if err := emit(all[i], i+1); err != nil {
			return err
		}
	}
	return nil
}

// Silence reports the hosts that stop sending.
type Silence struct {
	After time.Duration `setting:"after" doc:"How long a host may be silent."`
}

func (s Silence) Build(b *typed.Builder) error {
	b.InEventTimeOrder()
	host, out := typed.NewKey[string](b), typed.NewOutput[Beat](b, "")
	silent := typed.NewTimer(b, "silent", func(c *typed.Context) error {
		if !c.Ended() {
			out.Emit(c, Beat{host.Get(c), c.Time()})
		}
		return nil
	})
	typed.Handle(b, "input", func(c *typed.Context, _ Beat) error {
		silent.Set(c, c.Time().Add(s.After))
		return nil
	}).KeyBy("host")
	return nil
}

func ExampleOperator() {
	job := tidemark.NewJob("silence")
	job.Add("beats", "beats").
		Then("timed", "watermark").Set("time", "time").
		Then("silent", "silence").Set("after", 30*time.Second).
		Then("out", "stdout-sink")
	_, err := tidemark.Run(context.Background(), job, tidemark.RunOptions{Extensions: []operator.Extension{
		typed.Source("beats", "A few heartbeats.", Beats{}),
		typed.Operator("silence", "Reports hosts that stop sending.", Silence{After: time.Minute}),
	}})
	if err != nil {
		fmt.Println(err)
	}
	// Output: {"host":"db","time":"1970-01-01T00:00:30Z"}
}

func ExampleFunction() {
	shout := typed.Function("shout", "Text in capitals.", func(text string) (string, error) { return strings.ToUpper(text) + "!", nil })
	job := tidemark.NewJob("shout")
	job.Add("beats", "beats").
		Then("loud", "map").Set("set", tidemark.Set("host", "shout(host)")).Set("keep", "host").
		Then("out", "stdout-sink")
	_, err := tidemark.Run(context.Background(), job, tidemark.RunOptions{Extensions: []operator.Extension{typed.Source("beats", "", Beats{}), shout}})
	if err != nil {
		fmt.Println(err)
	}
	// Output:
	// {"host":"DB!"}
	// {"host":"WEB!"}
	// {"host":"WEB!"}
}
