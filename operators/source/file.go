package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
	"github.com/tidemark/tidemark/operators/where"
	"github.com/tidemark/tidemark/runtime/objects"
)

const (
	folderRescan = 500 * time.Millisecond
	// bucketRescan is longer, since each listing is paid for.
	bucketRescan = 2 * time.Second
)

type fileSettings struct {
	Paths            []string       `setting:"paths,required" doc:"Files, folders, globs and s3:// URLs to read; each file is one partition."`
	Follow           bool           `setting:"follow" doc:"Whether to keep reading as files grow, are rotated and appear."`
	Rate             *float64       `setting:"rate" doc:"The most rows to read each second from each file; unlimited by default."`
	Monitor          *time.Duration `setting:"monitor" doc:"How often to look for new files, each of which is read once, as it is then; never by default."`
	Match            string         `setting:"match" doc:"A regular expression that the whole of a file's absolute path must match for it to be read."`
	PartitionedBy    []string       `setting:"partitioned_by" doc:"Columns whose values are not in the files, but in the names of folders such as day=2026-01-31."`
	DefaultPartition string         `setting:"default_partition" doc:"The value in such a name that stands for null; __DEFAULT_PARTITION__ by default."`
	where.Setting
	format.Settings
}

func newFileSettings() operator.Settings {
	return &fileSettings{DefaultPartition: "__DEFAULT_PARTITION__"}
}

func (s *fileSettings) isEndless() bool { return s.Follow || s.Monitor != nil }

func (s *fileSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	if err := checkPaths(s.Paths); err != nil {
		return nil, err
	}
	if err := checkRate(s.Rate); err != nil {
		return nil, err
	}
	switch {
	case s.Monitor != nil && s.Follow:
		return nil, operator.At("monitor").Errorf("follow looks for new files too; remove either monitor or follow")
	case s.Monitor != nil && *s.Monitor <= 0:
		return nil, operator.At("monitor").Errorf("the time between looks must be above zero; give one such as 10s")
	}
	source := &fileSource{planner: p, fileSettings: s}
	err := source.compileFormat()
	if err != nil {
		return nil, err
	}
	schema := source.attributes.Schema(source.format.Schema())
	if source.where, err = s.Condition(p, schema); err != nil {
		return nil, err
	}
	if source.match, err = compileMatch(s.Match); err != nil {
		return nil, err
	}
	source.ledger = newLedger(source)
	plan := &operator.Plan{
		Outputs: decodedOutputs(schema),
		Source:  &operator.SourcePlan{Source: source, Replayable: true, Stored: true},
	}
	if !s.isEndless() {
		return plan, nil
	}
	for i := range plan.Outputs {
		plan.Outputs[i].Bounded = false
	}
	if s.Monitor != nil {
		plan.Single, plan.Source.Rescan = true, max(*s.Monitor, shortestMonitor)
		return plan, nil
	}
	if plan.Source.Rescan = folderRescan; slices.ContainsFunc(s.Paths, objects.IsURL) {
		plan.Source.Rescan = bucketRescan
	}
	// A local file may be renamed to any name, so one instance has to know of them all.
	if plan.Single = slices.ContainsFunc(s.Paths, func(path string) bool { return !objects.IsURL(path) }); plan.Single && !source.isParquet() {
		source.follower, plan.Source.Anchored = newFollower(source), true
	}
	return plan, nil
}

type fileSource struct {
	*fileSettings
	planner    *operator.Planner
	format     *format.Format
	attributes format.Attributes
	// These are nil unless partitioned_by, where and match are set.
	folders *format.Format
	where   *where.Condition
	match   *regexp.Regexp
	changed changedFiles
	// follower takes the local text files under follow. Any other file is read once, as it is.
	follower *follower
	ledger   *ledger
	// openFiles counts the plain local files that this node's instances are reading.
	openFiles atomic.Int32
	versions  objectVersions
}

func (s *fileSource) isParquet() bool { return s.format.Name() == format.Parquet }

func (s *fileSource) isFollowed(partition string) bool {
	return s.follower != nil && !objects.IsURL(partition)
}

func (s *fileSource) Partitions(ctx context.Context) (names []string, err error) {
	if s.follower != nil {
		names, err = s.follower.partitions(ctx)
	} else {
		names, err = s.wholeFiles(ctx)
	}
	if err != nil {
		return nil, err
	}
	urls, err := s.listObjects(ctx)
	if err != nil {
		return nil, err
	}
	if names = append(names, urls...); s.Monitor != nil {
		names = append(names, operator.AwaitedPartition)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func (s *fileSource) Open(ctx context.Context, request operator.OpenRequest) (operator.Reader, error) {
	if request.Partition == operator.AwaitedPartition {
		return awaitingReader{s}, nil
	}
	pace := NewPacer(s.Rate, request.Instance.BatchRows)
	if s.isFollowed(request.Partition) {
		return &followReader{follower: s.follower, log: s.follower.open(request), pacer: pace, isFirst: len(request.Position) == 0}, nil
	}
	if name := path.Base(request.Partition); objects.IsURL(request.Partition) && strings.HasPrefix(name, "part-") && strings.Contains(name, "-"+request.Instance.Job+"-") {
		return nil, fmt.Errorf("%s was written by this job, which would read its own output; narrow the paths, or give the sink another prefix", request.Partition)
	}
	if len(request.Position) == 0 {
		if reader, err := s.leftOut(request.Partition); reader != nil || err != nil {
			return reader, err
		}
	}
	reader := &fileReader{source: s, name: request.Partition, position: request.Position, pacer: pace}
	if objects.IsURL(request.Partition) {
		// Read opens it, since Read can wait out an outage.
		return reader, nil
	}
	if s.ledger.noteStart(ctx); len(request.Position) == 0 {
		return reader.openUnread(ctx, request.Later)
	}
	if err := reader.open(ctx); err != nil {
		return nil, err
	}
	return reader, nil
}

func (s *fileSource) Verify(ctx context.Context, partition string, position []byte, ended bool) error {
	if s.isFollowed(partition) {
		return s.follower.restore(partition, position, ended)
	}
	// There may be very many finished files under follow, so the next listing checks them.
	if ended && s.isEndless() && objects.IsURL(partition) && len(position) > 0 {
		return s.versions.restore(partition, position, s.isParquet())
	}
	if ended && (s.isEndless() || len(position) == 0) {
		return nil
	}
	err := s.verifyWhole(ctx, partition, position, ended)
	// Review names the file when the job stops.
	if _, hasGrown := errors.AsType[growth](err); hasGrown && s.skipsErrors() {
		return nil
	}
	return err
}

func (s *fileSource) verifyWhole(ctx context.Context, partition string, position []byte, ended bool) error {
	file, _, err := s.openAt(ctx, partition, position, ended)
	switch {
	case err == nil:
		return file.Close()
	case ended && errors.Is(err, fs.ErrNotExist):
		return nil
	}
	return err
}

// openAt opens a partition and checks that it is still what was read up to a position.
func (s *fileSource) openAt(ctx context.Context, partition string, position []byte, ended bool) (file *openFile, at filePosition, err error) {
	at.isParquet = s.isParquet()
	if len(position) > 0 {
		if at, err = parsePosition(position, s.isParquet()); err != nil {
			return nil, at, fmt.Errorf("%s: %w", partition, err)
		}
	}
	if objects.IsURL(partition) {
		file, err = s.openObject(ctx, partition)
	} else {
		file, err = s.openLocal(partition, s.absolute(partition))
	}
	if err != nil || len(position) == 0 {
		return file, at, err
	}
	if err := at.check(file, ended); err != nil {
		return nil, at, errors.Join(fmt.Errorf("%s: %w", partition, err), file.Close())
	}
	return file, at, nil
}
