package outage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidemark/tidemark/operator"
)

// listener notes each warning, with the time on the test's own clock.
type listener struct {
	operator.Context
	stop     context.Context
	started  time.Time
	warnings []string
}

func (l *listener) Await(work func(context.Context) error) error { return work(l.stop) }

func (l *listener) Warn(_, message string) {
	l.warnings = append(l.warnings, fmt.Sprint(time.Since(l.started), " ", message))
}

func (l *listener) Raise(topic string, warning operator.Warning) {
	if warning.Outage {
		l.Warn(topic, warning.Message)
	}
}

func TestUsersHearOfAnOutageUntilItEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, refusal, tries := &listener{stop: t.Context(), started: time.Now()}, errors.New("refused"), 0
		caller := NewCaller(l, "the service")
		defer caller.Close()
		err := caller.Do(func(context.Context) error {
			if tries++; tries == 1 {
				return &Error{Cause: errors.New("busy"), Wait: time.Minute}
			}
			time.Sleep(10 * time.Second)
			return refusal
		})
		want := []string{
			"0s waiting for the service, and trying again until it is back: busy",
			"1m5s waiting for the service, which has not answered for over 5s",
			"1m10s ",
		}
		if !errors.Is(err, refusal) || !slices.Equal(l.warnings, want) {
			t.Errorf("got %v, after %q", err, l.warnings)
		}
	})
}

func TestAStopEndsACallThatHangs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stop, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		caller, ended := NewCaller(&listener{stop: stop}, "the service"), false
		err := caller.Do(func(ctx context.Context) error {
			<-ctx.Done()
			ended = true
			return &Error{Cause: ctx.Err()}
		})
		if caller.Close(); !errors.Is(err, context.DeadlineExceeded) || !ended {
			t.Errorf("got %v, and the call has ended: %t", err, ended)
		}
	})
}
