package operator

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/suggest"
)

// Planner is what an operator is told when a job is validated.
type Planner struct {
	// ID is the operator's id in the job.
	ID string
	// Dir is the absolute folder at which relative paths start.
	Dir string
	// Inputs has one stream for each name in Definition.Inputs.
	Inputs []Stream
	// Trace asks operators that can tell what they do for a TraceOutput.
	Trace bool
	// Extensions may be nil. Use it through the Planner's methods.
	Extensions Extensions
	// Guard may be nil. Use it through Allowed.
	Guard func(path string) error
}

// Allowed refuses an absolute path or a URL that jobs on this node may not read or
// write. It follows symbolic links, so call it when the file is used, not in Plan.
func (p *Planner) Allowed(path string) error {
	if p.Guard == nil {
		return nil
	}
	return p.Guard(path)
}

// Path makes a path from the job file absolute.
func (p *Planner) Path(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(p.Dir, path)
}

// Stream is what validation knows about an output.
type Stream struct {
	Schema batch.Schema
	// Partitioned rows still come by whole source partition, in order.
	Partitioned bool
	// Timed rows have event times and come with watermarks.
	Timed bool
	// Windowed rows have the last microsecond of their window as their time.
	Windowed bool
	// Revised rows may be replaced by later revisions.
	Revised bool
	// Bounded streams end by themselves.
	Bounded bool
	// Sorted rows come in an order that matters, and so keep to one instance of each reader.
	Sorted bool
}

// Column finds a column that the setting at path names.
func (s Stream) Column(name string, path ...string) (int, error) {
	if position := s.Schema.Index(name); position >= 0 {
		return position, nil
	}
	return 0, At(path...).Errorf("the input has no column %q; %s", name, suggest.Remedy(name, s.Schema.Names()))
}

// Columns finds the columns that a setting lists, none of them twice.
func (s Stream) Columns(names []string, setting string) (positions []int, err error) {
	for i, name := range names {
		position, err := s.Column(name, setting, strconv.Itoa(i))
		if err != nil {
			return nil, err
		}
		if slices.Contains(positions, position) {
			return nil, At(setting, strconv.Itoa(i)).Errorf("%q is listed twice; remove one", name)
		}
		positions = append(positions, position)
	}
	return positions, nil
}

// Output is one of an operator's outputs. The first is the main one and has no name.
type Output struct {
	Name string
	Stream
}

// Check reports rows that do not fit the output, which is a bug in their operator.
func (o Output) Check(rows *batch.Batch) error {
	fits := len(rows.Columns) == len(o.Schema) && (!o.Timed || len(rows.Times) == rows.Len)
	for i := 0; fits && i < len(o.Schema); i++ {
		fits = rows.Columns[i].Type == o.Schema[i].Type && rows.Columns[i].Len() == rows.Len
	}
	if !fits {
		return fmt.Errorf("emitted %d rows whose columns or times do not fit the planned %v", rows.Len, o.Schema)
	}
	return nil
}

// TraceOutput carries lines of text that `run --trace` prints.
var TraceOutput = Output{Name: "trace", Stream: Stream{Schema: batch.Schema{{Name: "line", Type: batch.String}}}}

// Route says how the rows of one input are shared among an operator's instances.
// The zero Route keeps partitions whole and otherwise lets any instance take any row.
type Route struct {
	// Key gives the columns whose values decide the instance. An operator with an
	// empty key should be Plan.Single instead.
	Key []int
	// Table sends every row to every instance, and all of them before any row of
	// another input.
	Table bool
	// Reads, unless nil, lists all the columns that the operator needs for as long as
	// nothing reads its side outputs. The others may then arrive as nulls.
	Reads []int
	// Condenser, if set, makes what runs at each sender, and New makes a Merger.
	Condenser func(sender Instance) Condenser
}

// Plan is an operator with valid settings. Making one touches nothing outside
// the process, since every node makes its own in every attempt.
type Plan struct {
	// Outputs is empty for a sink.
	Outputs []Output
	// Routes has an entry for each input, or is nil if all are zero.
	Routes []Route
	// Single limits the operator to one instance.
	Single bool
	// Console makes it Single, and runs it where Instance.Console is.
	Console bool

	// New makes an instance of an operator that has inputs.
	New func(Context) (Operator, error)
	// Source is set instead of New for an operator that has none.
	Source *SourcePlan
	// Assigner is set if New makes an Assigner.
	Assigner *AssignerPlan
	// Retiming is set for an operator that gives rows other event times, and holds none back.
	Retiming *Retiming

	// Needs and accepts, which validation checks for every input but a Route.Table.
	NeedsTime        bool
	AcceptsRevisions bool
	// ExactWatermarks means that the operator shows, or depends on, just which
	// rows a per-record watermark falls between.
	ExactWatermarks bool
	// NeedsPositions asks for input rows to come with their batch.Position.
	NeedsPositions bool
	// KeepsPositions is set if Windowed results have the positions of the rows that they were made from.
	KeepsPositions bool
	// NeedsExtent is set if New makes a Spanner.
	NeedsExtent bool
	// Span is how much event time the operator keeps state for, such as a window's
	// size. Files' default drift is drawn from it.
	Span time.Duration
	// CheckpointAtBytes, if set, brings the next checkpoint forward once an instance has more
	// state than this. It is for a Committer and Sizer that holds rows until it commits them.
	CheckpointAtBytes int64

	// Shape holds, by setting name, the values that give the saved state its
	// meaning. A restore is refused if one has changed, so their text is a stored format.
	Shape map[string]string
	// Adapt has an entry for each setting in Shape that may change. It is given the saved text, and
	// says in a sentence what becomes of the state, or else why this change is refused too.
	Adapt map[string]func(saved string) (outcome string, allowed bool)
	// Holding is for an operator that holds rows back. Without it, one that has a key or needs
	// time is taken to hold them for any length of time, and any other to keep their times.
	Holding *Holding
	// Rehearsed means that New may refuse saved state. validate --from then calls it too, with
	// Instance.Rehearsal set, and closes what it makes. It must then touch nothing outside the process.
	Rehearsed bool
	// Destination is set for a sink that writes somewhere lasting.
	Destination *Destination
}

// Holding tells how long the nulls that an edit puts in held rows go on coming out, so
// that a new aggregate downstream gives no number from part of a window's rows.
type Holding struct {
	// Tables names those that have the rows, with their times as Times or as the expiry.
	Tables []string
	// Reach gives the latest time of a result that a row at or before this time can be part of.
	// It is nil if there is no bound.
	Reach func(time int64) int64
	// AddsAggregate is set for an operator that folds rows into windows, whose ends are then the times in
	// Tables. It reports whether there is an aggregate that the saved text of a setting in Shape lacks.
	AddsAggregate func(setting, saved string) bool
	// KeepsColumns is set, with AddsAggregate, if the operator passes its rows on and adds aggregates to them.
	// The times in Tables are then the rows' own.
	KeepsColumns bool
	// Ends, if set, reads the times from the rows of a Table.
	Ends func(saved *batch.Batch) []int64
}

// Retiming says how an operator's event times follow from its input's. If it is an
// Advancer, it starts with no watermark even after a restore, as an operator with no state does.
type Retiming struct {
	// Convert is set if they are on another clock, and takes a watermark to that one.
	Convert func(watermark int64) int64
	// WallClock is set if they do not follow at all. The operator then sends its watermarks
	// with Context.Announce, and of its input's progress only the end is passed on.
	WallClock bool
}

// SourcePlan is the part of a Plan that only sources have.
type SourcePlan struct {
	Source
	// Replayable sources give the same rows again from a position.
	Replayable bool
	// Stored sources never wait for rows inside Read. The runtime reads a few of
	// their partitions at a time, and may close a reader and open it again later.
	Stored bool
	// Polled sources are silent only while Read says so, with chunks that have no rows and
	// are not Stalled. A read in progress is no silence, and a Stalled chunk ends one.
	Polled bool
	// Spooled sources may hold rows that they have already told their senders are safe.
	// A drain waits until each partition has returned a Chunk that is CaughtUp, and
	// every orderly stop takes the rows of the reads in progress.
	Spooled bool
	// Anchored sources could not find their start again after a crash. When one is new
	// to a job that keeps checkpoints, each partition is read once, which must not wait
	// for rows, and is read again only when a checkpoint holds that Position.
	Anchored bool
	// Rescan, if set, is how often each instance calls Partitions again. One instance
	// opens each new name, and a name that has ended is never opened again. The source
	// may start with no partitions and never ends by itself, so it is not Stream.Bounded.
	Rescan time.Duration
}

// AssignerPlan tells the sources upstream of an Assigner what it needs of them.
type AssignerPlan struct {
	// IdleAfter, if set, asks for a Silent event after that much silence.
	IdleAfter time.Duration
	// MaxDrift, if set, pauses a partition that is this far ahead of the slowest.
	MaxDrift time.Duration
}

// Destination is the place that a sink writes to.
type Destination struct {
	// Folder is its absolute path. No two sinks of a job may share or nest theirs.
	Folder string
	// Claim reserves it for one job until release is called. The coordinator calls
	// it before the job starts, first with DryRun for every sink and then without.
	Claim func(ctx context.Context, request ClaimRequest) (release func(), err error)
}

// ClaimRequest says how to treat what a Destination already holds.
type ClaimRequest struct {
	// Job is the Instance.Job of the job that asks.
	Job string
	// History gives, by job id, the last checkpoint whose output the job carries on
	// from. That output is its own; any other would be repeated or mixed with its results.
	History map[string]uint64
	// Overwrite allows other output to be removed.
	Overwrite bool
	// DryRun reports the errors and changes nothing.
	DryRun bool
}
