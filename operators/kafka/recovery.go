package kafka

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
)

// The values of on_loss besides the default.
const carryOn, resend = "continue", "resend"

// finishEarlierAttempts commits what the restored checkpoint covers, and takes back the records of what was
// aborted. Those go ahead of new rows in a transaction that only the next checkpoint commits, so a crash
// before then repeats nothing. Each instance that has a share of the records comes to the same verdicts.
func (s *sink) finishEarlierAttempts() error {
	covered, err := s.restored()
	if err != nil || s.instance.Index != 0 && !slices.ContainsFunc(covered, func(t *savedTransaction) bool { return len(t.parts) > 0 }) {
		return err
	}
	var unpublished []*savedTransaction
	var refusal error
	// Committing an instance's later transaction would put a key's records out of order.
	heldBack := map[string]bool{}
	for _, t := range covered {
		ended := wasAborted
		if !heldBack[ownerOf(t.id)] {
			if ended, err = s.settle(t.transaction); err != nil {
				return err
			}
		}
		again, err := s.judge(t, ended)
		if again {
			unpublished = append(unpublished, t)
		}
		heldBack[ownerOf(t.id)], refusal = again || err != nil && t.kept, cmp.Or(refusal, err)
	}
	if err := cmp.Or(s.sweep(), refusal); err != nil || len(unpublished) == 0 {
		return err
	}
	return s.takeBack(unpublished, resendName(covered))
}

// judge reports whether a transaction's records are to be sent again.
func (s *sink) judge(t *savedTransaction, ended outcome) (again bool, _ error) {
	switch {
	case ended == wasCommitted:
		return false, nil
	case ended == wentWithTopic:
		s.warnOfDeletion(t)
		return false, nil
	case ended == wasAborted && t.kept:
		return true, nil
	case ended == wasAborted:
		loss := fmt.Sprintf("%d rows that a checkpoint covers never reached readers of %s, since the broker aborted transaction %s, and the release that saved the checkpoint kept no rows", t.rows, t.witness.topic, t.id)
		if s.settings.OnLoss != carryOn {
			return false, fmt.Errorf("%s; run the job again from the start into a new topic, or set on_loss: continue to go on without them", loss)
		}
		s.ctx.Warn(t.id, loss)
		return false, nil
	}
	return s.resolveDoubt(t, fmt.Sprintf("Kafka cannot show whether the %d rows of transaction %s were published, since retention or compaction has removed it from %s at offset %d", t.rows, t.id, t.witness, t.witnessOffset))
}

// resolveDoubt leaves to on_loss what Kafka cannot settle.
func (s *sink) resolveDoubt(t *savedTransaction, doubt string) (again bool, _ error) {
	switch {
	case s.settings.OnLoss == carryOn:
		s.ctx.Warn(t.id, doubt+"; they were not sent again")
		return false, nil
	case s.settings.OnLoss == resend && t.kept:
		s.ctx.Warn(t.id, doubt+"; they were sent again")
		return true, nil
	case t.kept:
		return false, fmt.Errorf("%s; set on_loss: continue if they were, as when the job was suspended or ran on after this checkpoint, or else on_loss: resend", doubt)
	}
	return false, fmt.Errorf("%s; set on_loss: continue if they were, as when the job was suspended or ran on after this checkpoint, or else run the job again from the start into a new topic", doubt)
}

func (s *sink) warnOfDeletion(t *savedTransaction) {
	s.ctx.Warn(t.id, fmt.Sprintf("the topic %s has been deleted since %d rows were written to it in transaction %s, so they were not sent again", t.witness.topic, t.rows, t.id))
}

// resendName is in the id of each transaction that sends a checkpoint's records again, whichever job restored it.
func resendName(covered []*savedTransaction) string {
	var names []string
	for _, t := range covered {
		names = append(names, fmt.Sprint(t.id, " ", t.producerID, " ", t.epoch))
	}
	slices.Sort(names)
	hash := sha256.Sum256([]byte(strings.Join(names, " ")))
	return fmt.Sprintf("again-%x-", hash[:8])
}

// takeBack puts records into open deliveries, unless an earlier restore of their checkpoint has published them.
func (s *sink) takeBack(unpublished []*savedTransaction, name string) error {
	whole, part, err := s.earlierResends(name)
	if err != nil || whole {
		return err
	}
	if part {
		again, err := s.resolveDoubt(unpublished[0], "a job that carried on from this checkpoint sent its aborted rows again, and Kafka cannot show whether all of them were published")
		if !again {
			return err
		}
	}
	for _, t := range unpublished {
		if len(t.parts) == 0 {
			continue
		}
		if _, found, err := s.findTopic(t.witness.topic); err != nil {
			return err
		} else if !found {
			s.warnOfDeletion(t)
			continue
		}
		d := s.openFor(t.witness.topic, func() string { return s.ownID(fmt.Sprint(name, len(s.open))) })
		for _, part := range t.parts {
			d.records.adopt(part)
		}
	}
	return nil
}

// earlierResends reports whether some attempt has committed all of its transactions of this name, or any.
func (s *sink) earlierResends(name string) (whole, part bool, _ error) {
	var listed kadm.ListedTransactions
	err := s.await(func(ctx context.Context) (err error) {
		listed, err = kadm.NewClient(s.control).ListTransactions(ctx, nil, nil)
		return err
	})
	unfinished, published := map[string]bool{}, []string{}
	for id, t := range listed {
		switch attempt := ownerOf(ownerOf(id)); {
		case !strings.Contains(id, "."+name):
		case t.State == completeCommit || t.State == prepareCommit:
			published = append(published, attempt)
		default:
			unfinished[attempt] = true
		}
	}
	return slices.ContainsFunc(published, func(attempt string) bool { return !unfinished[attempt] }), len(published) > 0, err
}
