package task

import (
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/operator"
)

// send holds the rows' memory for the reader. One on another node never lets go of it.
func (o *outputs) send(s *sender, item Envelope) {
	if item.Rows != nil {
		item.Rows.Arena.Hold()
	}
	switch {
	case s.queued.len() == 0:
		if !o.transmit(s, item) {
			s.queued.push(item)
			o.add(1)
			s.along.add(1)
		}
	case item.Progress != nil && s.queued.last().Progress != nil:
		*s.queued.last() = item
	default:
		s.queued.push(item)
	}
}

// transmit sends an item if the channel has credit for it. Only rows need any,
// and a channel that awaits no credit admits a batch of any size.
func (o *outputs) transmit(s *sender, item Envelope) bool {
	if item.Rows != nil {
		bytes := item.Rows.Size() + batchOverhead
		if s.consumed < s.awaited && s.inFlightBytes+bytes > s.limit {
			return false
		}
		s.inFlight.push(charge{s.sent + 1, bytes})
		s.inFlightBytes += bytes
		s.deferredBytes += bytes
		if item.DefersCredit = s.deferredBytes < s.limit/creditsPerLimit; !item.DefersCredit {
			s.awaited, s.deferredBytes = s.sent+1, 0
		}
	}
	s.sent++
	item.Channel, item.Seq = Channel{o.task.spec.Self, s.edge}, s.sent
	o.task.host.Send(s.to, &item)
	return true
}

func (o *outputs) credit(credit Credit) {
	s := o.byPeer[credit.Channel]
	if s == nil {
		return
	}
	s.consumed, s.unanswered = max(s.consumed, credit.Consumed), 0
	for s.inFlight.len() > 0 && s.inFlight.first().seq <= s.consumed {
		s.inFlightBytes -= s.inFlight.pop().bytes
	}
	for s.queued.len() > 0 && o.transmit(s, *s.queued.first()) {
		s.queued.pop()
		if s.queued.len() == 0 {
			o.add(-1)
			s.along.add(-1)
		}
	}
}

// probe exposes the loss of a channel's last items, which no later item would,
// and makes up for lost credits.
func (o *outputs) probe() error {
	patience := o.task.spec.TimeoutTicks
	if i := slices.IndexFunc(o.senders, func(s *sender) bool { return s.unanswered > patience }); i >= 0 {
		return operator.Transient(fmt.Errorf("node %s has stopped answering", o.senders[i].node))
	}
	for _, s := range o.senders {
		if s.node != "" && s.consumed < s.sent {
			s.unanswered++
			o.task.host.Send(s.to, Probe{Channel{o.task.spec.Self, s.edge}, s.sent})
		}
	}
	return nil
}
