package kafka

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tidemark/tidemark/operator"
)

const earliest, latest, committed, never = "earliest", "latest", "committed", "never"

// bound is where reading starts or stops: a name, or else a time.
type bound struct {
	name string
	time time.Time
}

func parseBound(setting, text string, names ...string) (bound, error) {
	if slices.Contains(names, text) {
		return bound{name: text}, nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if at, err := time.Parse(layout, text); err == nil {
			return bound{time: at}, nil
		}
	}
	return bound{}, operator.At(setting).Errorf("%q is not a place to %s; use %s, or a time such as 2026-01-31T09:00:00Z", text, setting, strings.Join(names, ", "))
}

// findStart returns the offset at which a partition with no position begins.
func (r *reader) findStart(ctx context.Context) (int64, error) {
	switch start := r.source.start; {
	case start.name == latest && !r.request.Later:
		return r.pinLatest(ctx)
	case start.name == committed:
		offsets, err := r.session.committed(ctx, r.source.group, r.id.topic)
		if offset, has := offsets[r.id.number]; err != nil || has && offset.At >= 0 {
			return offset.At, err
		}
		if r.source.uncommitted == latest && !r.request.Later {
			return r.pinLatest(ctx)
		} else if r.source.uncommitted == "fail" && !r.request.Later {
			return 0, permanentf("the group %s has no offset for %s; %s", r.source.group, r.id, r.source.layout.either(
				"set start or uncommitted to earliest or latest", "set 'scan.startup.mode' = 'earliest-offset', or 'properties.auto.offset.reset' = 'earliest'"))
		}
	case start.name == "":
		// The end is read first, so that a record that comes in between is not passed over.
		end, err := r.at.offsetAt(ctx, r.session.client, logEnd, readUncommitted)
		if err != nil {
			return 0, err
		}
		offset, err := r.at.offsetAt(ctx, r.session.client, max(0, start.time.UnixMilli()), readUncommitted)
		if offset < 0 {
			offset = end
		}
		return offset, err
	}
	return r.offsetAt(ctx, logStart)
}

// pinLatest keeps the offset that "latest" first meant in a consumer group. A job
// that crashed before its first checkpoint would otherwise skip what came meanwhile.
func (r *reader) pinLatest(ctx context.Context) (int64, error) {
	owner := "tidemark." + r.request.Instance.Job + "." + r.request.Instance.Operator
	group := cmp.Or(r.source.group, owner)
	offsets, err := r.session.committed(ctx, group, r.id.topic)
	if err != nil {
		return 0, err
	}
	end := logEnd
	for number, offset := range offsets {
		count, pinned := strings.CutPrefix(offset.Metadata, owner+" ")
		if pinned && number == r.id.number {
			return offset.At, nil
		}
		// A partition that the topic lacked when the job began holds only newer records.
		if siblings, _ := strconv.Atoi(count); pinned && int(r.id.number) >= siblings {
			end = logStart
		}
	}
	offset, err := r.offsetAt(ctx, end)
	if err != nil {
		return 0, err
	}
	return offset, r.session.commit(ctx, group, map[partitionID]int64{r.id: offset}, fmt.Sprint(owner, " ", r.at.siblings))
}

// findStop fixes the last offset to read, as soon as the stop setting allows.
func (r *reader) findStop(ctx context.Context) error {
	if stop := r.source.stop; r.position.stop != unknown || stop.name == never || time.Now().Before(stop.time) {
		return nil
	}
	// Committed records may follow a transaction that is still open, so the reader waits that out.
	written, err := r.at.offsetAt(ctx, r.session.client, logEnd, readUncommitted)
	if err == nil {
		r.position.stop = written
	}
	return err
}

// beforeStop cuts records off at the stop, and returns the offset after those that are left.
func (r *reader) beforeStop(records []*kgo.Record, next int64) ([]*kgo.Record, int64) {
	stop := r.source.stop
	for i, record := range records {
		if r.position.stop != unknown && record.Offset >= r.position.stop {
			records = records[:i]
			break
		}
		if stop.name == "" && !record.Timestamp.Before(stop.time) {
			records, r.position.stop = records[:i], record.Offset
			break
		}
	}
	if r.position.stop != unknown {
		next = min(next, r.position.stop)
	}
	return records, next
}

func (r *reader) offsetAt(ctx context.Context, millis int64) (int64, error) {
	return r.at.offsetAt(ctx, r.session.client, millis, readCommitted)
}
