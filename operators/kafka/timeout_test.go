package kafka

import (
	"testing"
	"time"

	"github.com/tidemark/tidemark/operator"
)

func (b broker) hastySink() *sinkSettings {
	s := b.sink()
	s.TransactionTimeout = 2 * time.Second
	return s
}

func TestATransactionThatTimesOutBeforeItsCheckpointIsWrittenAgain(t *testing.T) {
	b := startBroker(t)
	w := startWriter(t, b.hastySink(), alone(1)).write(1).flushed()
	eventually(t, "the timeout", b.isSettled)
	w.write(2).publish(1)
	b.wantPublished(1, 2)
}

func TestACheckpointThatIsHeldUpIsGivenUpOrMadeGood(t *testing.T) {
	b := startBroker(t)
	w := startWriter(t, b.hastySink(), alone(1))
	saved := w.write(1).checkpoint(1)
	select {
	case err := <-w.failures:
		if !operator.IsTransient(err) {
			t.Errorf("the job must restart: %v", err)
		}
	case <-time.After(patience):
		t.Fatal("the checkpoint could still complete")
	}
	eventually(t, "the timeout", b.isSettled)
	if err := w.Commit(1); !operator.IsTransient(err) {
		t.Errorf("if it completed all the same, the job must restart: %v", err)
	}
	startWriter(t, b.sink(), alone(2), saved...).write(2).publish(2)
	b.wantPublished(1, 2)
}

func TestAJobThatKeepsNoCheckpointsSendsAgainWithoutARestart(t *testing.T) {
	b := startBroker(t)
	w := startWriter(t, b.sink(), alone(1))
	must(t, w.write(1).Prepare(1))
	must(t, w.write(2).Prepare(2))
	w.write(3).flushed().abortFirst()
	must(t, w.Commit(1))
	must(t, w.write(4).Prepare(3))
	must(t, w.Commit(3))
	b.wantPublished(1, 2, 3, 4)
}
