package operator

import (
	"context"
	"time"

	"github.com/tidemark/tidemark/batch"
)

// Source is an operator with no inputs. The runtime shares its partitions among
// instances, reads them beside the actors, and checkpoints their positions.
// Its methods may block, and are called from several goroutines at once.
type Source interface {
	// Partitions lists the partitions by names that last through restarts. It is
	// also how validation learns that the input is there. After a Transient error
	// the job waits, says why, and asks again.
	Partitions(ctx context.Context) ([]string, error)
	// Open starts reading one partition.
	Open(ctx context.Context, request OpenRequest) (Reader, error)
}

// AwaitedPartition may be listed by a source whose partitions appear, end, and are followed by others. It
// has no rows and never ends. While it is the only one, it keeps event time where the furthest of the others
// left it. All the partitions of such a source go to one instance of each operator.
const AwaitedPartition = "(still to come)"

// Verifier is a Source that can tell, before a restore, that a partition is no
// longer what was read up to a position.
type Verifier interface {
	Verify(ctx context.Context, partition string, position []byte, ended bool) error
}

// Recaller is a Source that needs to know what all its instances had read, since
// the same rows may come back under another partition's name.
type Recaller interface {
	// Recall is called by each instance that is restored, before it lists, verifies or opens anything.
	Recall(saved []SavedPartition)
}

// Reviewer is a Source whose partitions may change after they have ended.
type Reviewer interface {
	// Review is called with each instance's ended partitions before the job's last
	// checkpoint. Users are shown the warning, and an error fails the job.
	Review(ctx context.Context, ended []string) (warning string, err error)
}

// SavedPartition is what a checkpoint holds of a partition. Its Position is empty if it had not been read.
type SavedPartition struct {
	Name     string
	Position []byte
	Ended    bool
}

// OpenRequest says what to read.
type OpenRequest struct {
	Partition string
	// Position is a Chunk's, or empty for the partition's start.
	Position []byte
	// Later is set if the partition has no Position and appeared after the job began.
	Later    bool
	Instance Instance
}

// Reader reads one partition, one call at a time.
type Reader interface {
	// Read returns as soon as it has any row, and when ctx is cancelled.
	Read(ctx context.Context) (Chunk, error)
	Close() error
}

// Acknowledger is a Reader that acts on completed checkpoints. Once it is opened,
// it is closed only when its instance stops, even if its partition has ended.
type Acknowledger interface {
	// Acknowledge gives the partition's position in a checkpoint that is now complete,
	// which may be the same as last time. It may overlap a Read, and must not block.
	Acknowledge(position []byte)
}

// Chunk is the result of one read.
type Chunk struct {
	// Rows go to the main output and Errors to the one named "errors". Either may
	// be nil. The reader numbers the lines of Rows; the runtime adds the partition.
	Rows, Errors *batch.Batch
	// PassedOver counts the lines or records before Position that gave no row, good
	// or bad, such as a title or a row of totals.
	PassedOver int
	// Filtered counts the good rows before Position that the source's own condition dropped.
	Filtered int
	// Nulled counts the rows of Errors that were kept too, with null for a bad value.
	Nulled int
	// Position is where to open the partition to get the rows after these. It is a
	// stored format: later releases must keep reading it.
	Position []byte
	// Ended is set when no rows follow these.
	Ended bool
	// CaughtUp, for a SourcePlan.Spooled, means that every row which the source
	// accepted before it was opened has now been returned.
	CaughtUp bool
	// Pause asks the runtime to wait this long before the next read.
	Pause time.Duration
	// Stalled, in a chunk with no rows, means that the reader could not find out whether
	// there are any, as during an outage. The read and its Pause do not count as silence.
	Stalled bool
	// Warnings are shown to users, by topic. A message replaces the last on its
	// topic from any of the instance's partitions, and an empty one withdraws it.
	Warnings map[string]string
	// Outage is the topic of the one among Warnings, if any, that says what the
	// reader is waiting for outside the job. See Warning.Outage.
	Outage string
}

// PartitionEvent travels in order with a partition's rows, as far as its Assigner.
type PartitionEvent struct {
	Kind      PartitionEventKind
	Partition batch.Partition
	// Silence is set for Silent.
	Silence time.Duration
}

// PartitionEventKind says what happened to a partition.
type PartitionEventKind uint8

const (
	// Opened comes before the partition's first row, in every attempt.
	Opened PartitionEventKind = iota
	// Ended comes after its last row.
	Ended
	// Silent means that its source has had nothing to read for Silence.
	Silent
	// Woke comes before the first row after Silent.
	Woke
	// AllKnown, which names no partition, means that all those present at the
	// start have been Opened.
	AllKnown
)
