package task

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/graph"
)

// Message is anything that a Task can be handed.
type Message interface{ message() }

// Channel names one end of a channel, as the other end sees it.
type Channel struct {
	// Peer is the instance that sent the message.
	Peer graph.Instance
	// Edge is a position in the reading node's Inputs.
	Edge int
}

// Envelope is one item on a channel. Exactly one of Rows, Progress, Event and Barrier is set.
type Envelope struct {
	Channel
	// Seq counts the channel's items from 1, so that a lost one is noticed.
	Seq      uint64
	Rows     *batch.Batch
	Progress *eventtime.Progress
	Event    *operator.PartitionEvent
	Barrier  *Barrier
	// Extent comes with Progress and Barrier, in a job that needs it.
	Extent *eventtime.Extent
	// Absorbed comes with a condenser's partial Rows, and counts the rows that they stand for.
	Absorbed *int64
	// DefersCredit marks Rows whose Credit can wait for that of later ones.
	DefersCredit bool
}

// Barrier divides every channel into before and after a checkpoint.
type Barrier struct {
	Checkpoint uint64
	// Last means that the attempt ends with this checkpoint, so nothing may follow.
	Last bool
}

// Credit tells a channel's sender that all items up to Consumed are dealt with.
type Credit struct {
	Channel
	Consumed uint64
}

// Probe tells a channel's reader how many items it should have, and asks for a Credit.
type Probe struct {
	Channel
	Sent uint64
}

// Pace tells a source how far an assigner instance has got.
type Pace struct {
	Assigner graph.Instance
	// Floor is the watermark of the assigner's slowest partition.
	Floor int64
	// Partition, if named, is one of the source's own, and has reached Watermark.
	Partition string
	Watermark int64
}

// Control is all that the coordinator wants of the attempt so far. The first
// Control starts the task, and repeating one changes nothing.
type Control struct {
	// Barrier is the latest checkpoint to take, and Commit the latest complete one.
	Barrier Barrier
	Commit  uint64
	// Drain ends the sources where they are.
	Drain bool
}

// Tick must come a few times a second while a task has peers on other nodes.
type Tick struct{}

// Callback is the result of Host.Go or Host.After, to be run inside the task.
type Callback func()

func (*Envelope) message() {}
func (Credit) message()    {}
func (Probe) message()     {}
func (Pace) message()      {}
func (Control) message()   {}
func (Tick) message()      {}
func (Callback) message()  {}
