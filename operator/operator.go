// Package operator is the API that every operator is written against: how it
// is defined and planned, what the runtime calls on it, and what it may call back.
//
// The runtime never calls two methods of one instance at the same time.
package operator

import (
	"context"
	"io"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
)

// Operator is one running instance of an operator that has inputs. It may also
// implement any of the small interfaces below, and io.Closer, which is called
// however the instance stops and must not use the Context.
//
// An error from any method fails the job, unless it is marked Transient.
type Operator interface {
	// Process takes rows from the input at this position in Definition.Inputs.
	Process(input int, rows *batch.Batch) error
}

// Advancer is an Operator that acts on event time.
type Advancer interface {
	// Advance is called whenever the watermark over all inputs rises: first with
	// the restored one, if any, and last with eventtime.End. It emits what is due
	// and returns the watermark to pass on, which must not be above the time of
	// any row that it may still emit on time.
	Advance(watermark int64) (int64, error)
}

// Spanner is an Operator that acts on how far the whole job's input reaches.
// Unlike the first and the last watermark, that does not depend on timing.
type Spanner interface {
	// Reach gives the times of the rows that watermark operators upstream have passed
	// on time in this attempt, whatever became of them since. It comes before the
	// watermark or the snapshot that follows those rows. See Plan.NeedsExtent.
	Reach(extent eventtime.Extent) error
}

// Waker is an Operator that acts on the wall clock, or on work beside it; see
// Context.WakeAt and Context.Go.
type Waker interface {
	Wake(now time.Time) error
}

// Flusher is an Operator that may return from Process before it has dealt with the rows.
type Flusher interface {
	// Flush returns once it has. It is called before a snapshot, and before news
	// that an input or a partition has gone idle or ended is acted on.
	Flush() error
}

// Snapshotter is an Operator with state that must survive a restart.
type Snapshotter interface {
	// Snapshot returns all of the state. The tables are written out while the
	// operator carries on, so they must share no memory that it will change.
	Snapshot() ([]Table, error)
}

// GradualSnapshotter is a Snapshotter with too much state to copy in one pause.
type GradualSnapshotter interface {
	// ContinueSnapshot follows Snapshot, among the operator's other calls, until it is
	// done. It returns more tables of the state as that was when Snapshot was called.
	ContinueSnapshot() (tables []Table, done bool)
}

// Condenser does some of an operator's work before its rows are shuffled, by
// folding them into fewer partial rows. Those start with the key's columns.
type Condenser interface {
	// Absorb takes the rows that it chooses, and returns the others or nil. No
	// instance of the operator has a watermark above this one.
	Absorb(rows *batch.Batch, watermark int64) (rest *batch.Batch, err error)
	// Release hands over the partial rows that must go before a watermark, and any
	// that it has no room for. At eventtime.End that is all. It follows every Absorb.
	Release(watermark int64) []*batch.Batch
}

// Merger is an Operator that takes its Condensers' partial rows.
type Merger interface {
	Merge(input int, partial *batch.Batch) error
}

// Committer is a sink that publishes in two phases. Checkpoint numbers rise,
// with gaps, and every job ends with a checkpoint.
type Committer interface {
	// Prepare makes all rows so far durable but not visible. Snapshot follows it,
	// and must record every transaction that is prepared and not yet committed: a
	// restored sink commits those again before it discards earlier attempts' others.
	Prepare(checkpoint uint64) error
	// Commit publishes all that was prepared up to this checkpoint.
	Commit(checkpoint uint64) error
}

// Assigner is an Operator that turns its input's partitions into watermarks,
// which it sends with Context.Announce.
type Assigner interface {
	Notice(event PartitionEvent) error
}

// Table is a part of an operator's saved state. Its name and columns are a
// stored format: later releases must keep reading them.
type Table struct {
	Name string
	// Rows holds the state in its Columns and, if wanted, Times, Marks and Origin.Positions.
	Rows *batch.Batch
	// Key gives the columns that hold each row's key, with the types and order of
	// the input's Route.Key. A restore hands the row to that key's new owner.
	// A table with no Key is handed whole to every instance.
	Key []int
}

// Context is an instance's handle on the runtime. It may be used only inside
// Plan.New and the operator's methods. Later releases may add methods to it.
type Context interface {
	// Instance says which instance this is.
	Instance() Instance
	// Restored returns this instance's part of the tables saved under a name, in
	// any number of batches that it must not change. It works only inside Plan.New.
	Restored(table string) []*batch.Batch
	// Emit sends rows, which may be nil, on the output at this position in Plan.Outputs. It returns
	// once the readers have room for more, so emitting in a loop takes bounded memory.
	Emit(output int, rows *batch.Batch)
	// IsRead reports whether anything reads an output. If not, its rows need not be worked out.
	IsRead(output int) bool
	// Await runs blocking work beside the actor and returns its error. The
	// context is cancelled if the instance is stopped.
	Await(work func(context.Context) error) error
	// Go starts blocking work beside the actor, and returns at once. When the work
	// returns, Waker.Wake is called, or else its error fails the job.
	Go(work func(context.Context) error)
	// Pass sends on a watermark that an Advancer held back until now.
	Pass(watermark int64)
	// Now reads the wall clock.
	Now() time.Time
	// WakeAt asks for one call of Waker.Wake. The earliest pending request wins.
	WakeAt(when time.Time)
	// Announce sends an Assigner's progress after the rows emitted so far. Any other
	// operator may announce that it has finished, if it will emit no more whatever comes.
	Announce(progress eventtime.Progress)
	// Pace tells the sources where an Assigner's partition has got, so that they
	// can pause those far ahead. One that is idle or has ended is at eventtime.End.
	Pace(partition batch.Partition, watermark int64)
	// Count adds to one of the numbers that status and the summary show.
	Count(counter Counter, rows int)
	// Warn shows users a message. A later one on the same topic replaces it.
	Warn(topic, message string)
	// Raise is Warn for an outage or for late rows, on which the runtime acts.
	Raise(topic string, warning Warning)
}

// Instance describes one instance of an operator in one attempt at a job.
type Instance struct {
	// Job is an id that is unique to the job, lasts through its restarts, and is
	// safe in a file name.
	Job string
	// Attempt rises with every start of the job.
	Attempt     uint64
	Operator    string
	Index       int
	Parallelism int
	// BatchRows is the most rows that the instance should put in a batch.
	BatchRows int
	// ExactWatermarks is set if any operator of the job has Plan.ExactWatermarks.
	ExactWatermarks bool
	// Console is set for an operator with Plan.Console.
	Console Console
	// Rehearsal is set if the instance is made only to try its saved state. See Plan.Rehearsed.
	Rehearsal bool
}

// Console is the terminal of whoever started the job. Reads and writes may block.
type Console struct {
	In       io.Reader
	Out, Err io.Writer
}

// Counter names a number of rows that an operator did not pass on as usual.
// Checkpoints store these numbers.
type Counter uint8

// The runtime counts RowsIn and RowsOut, the rows of the main output, itself.
const (
	RowsIn Counter = iota
	RowsOut
	Late
	Skipped
	Filtered
	Unassigned
	Duplicate
	// PassedOver is counted by the runtime, from Chunk.PassedOver.
	PassedOver
	// Nulled is counted by the runtime, from Chunk.Nulled. Those rows were passed on, and are not Skipped.
	Nulled
	// Counters is the number of counters.
	Counters
)
