// Tally is tidemark with an operator that counts each key's rows. Its settings stand for edits of its code.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/tidemark/tidemark"
	"github.com/tidemark/tidemark/typed"
)

type row struct{ K string }

type total struct {
	K string
	N int
}

type renamedTotal struct {
	K     string
	Count int
}

type tally struct {
	State   string `setting:"state" doc:"The name of its state."`
	Renamed bool   `setting:"renamed" doc:"Whether a field of the state has another name."`
}

func (s tally) Build(b *typed.Builder) error {
	b.OnStart(func(context.Context) error { return say("tally started") })
	b.OnClose(func() error { return say("tally closed") })
	results := typed.NewOutput[total](b, "")
	if s.Renamed {
		typed.NewValue[renamedTotal](b, s.State)
		typed.Handle(b, "input", func(*typed.Context, row) error { return nil }).KeyBy("k")
		return nil
	}
	totals := typed.NewValue[total](b, s.State)
	typed.Handle(b, "input", func(c *typed.Context, r row) error {
		before, _ := totals.Get(c)
		now := total{r.K, before.N + 1}
		totals.Set(c, now)
		results.Emit(c, now)
		return nil
	}).KeyBy("k")
	return nil
}

func say(text string) error {
	_, err := fmt.Fprintln(os.Stderr, text)
	return err
}

func main() {
	tidemark.Main(typed.Operator("tally", "Counts each key's rows.", tally{State: "totals"}))
}
