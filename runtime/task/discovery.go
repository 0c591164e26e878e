package task

import (
	"cmp"
	"context"
	"hash/crc32"
	"maps"
	"slices"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
)

// Every instance is given the same listed and restored partitions, and so deals
// them out alike. Instances find other names at different times and in different
// orders, so a hash of the name alone says whose each of those is.

const (
	listingTopic = "partitions"
	// listingRetry is the longest wait after a source could not list its partitions.
	listingRetry = time.Second
)

// load opens the instance's share of all that is there at the start.
func (d *sourceDriver) load() {
	var all map[string]*partition
	var mine []*partition
	restored := false
	d.beside(func(ctx context.Context) (err error) {
		if all, err = restoredPartitions(ctx, d.spec.Restore); err != nil {
			return err
		}
		restored = len(all) > 0 || d.plan.Anchored && !d.spec.Restore.IsFresh()
		recall(d.plan.Source, all)
		for _, name := range d.spec.Partitions {
			if all[name] == nil {
				all[name] = &partition{later: restored}
			}
		}
		mine, err = dealPartitions(ctx, d.spec, all)
		return err
	}, func(err error) {
		if d.fail(err); err != nil {
			return
		}
		for _, p := range mine {
			d.adopt(p)
		}
		if d.plan.Rescan == 0 && len(d.spec.Partitions) > 0 {
			d.finishLoading()
			return
		}
		// The job's list may be older than this attempt, or may have been put off.
		d.known = map[string]bool{}
		for name := range all {
			d.known[name] = true
		}
		d.scan(restored)
	})
}

func recall(source operator.Source, restored map[string]*partition) {
	recaller, ok := source.(operator.Recaller)
	if !ok || len(restored) == 0 {
		return
	}
	var saved []operator.SavedPartition
	for _, name := range slices.Sorted(maps.Keys(restored)) {
		saved = append(saved, operator.SavedPartition{Name: name, Position: restored[name].position, Ended: restored[name].ended})
	}
	recaller.Recall(saved)
}

// finishLoading lets watermarks begin. An instance with no partition holds none back.
func (d *sourceDriver) finishLoading() {
	d.loaded = true
	for _, p := range d.live {
		d.ready.push(p)
	}
	d.announce(eventtime.Progress{Watermark: eventtime.None, State: eventtime.Vacant})
}

func (d *sourceDriver) adopt(p *partition) {
	d.partitions = append(d.partitions, p)
	if !p.ended {
		p.watermarks = slices.Repeat([]int64{eventtime.None}, len(d.driftLimits))
		d.live, d.byName[p.Name] = append(d.live, p), p
		d.notify(operator.Opened, p)
	}
}

// scan lists the partitions again. The known names belong to it until it is done.
func (d *sourceDriver) scan(later bool) {
	var found []string
	d.beside(func(ctx context.Context) error {
		names, err := d.plan.Partitions(ctx)
		if err != nil {
			return err
		}
		for _, name := range names {
			if !d.known[name] {
				d.known[name], found = true, append(found, name)
			}
		}
		return d.spec.Graph.CheckNotOwnOutput(found)
	}, func(err error) {
		switch {
		case d.halted || d.reads.Err() != nil:
		case operator.IsTransient(err):
			d.listingErr = err
			d.raise(listingTopic, operator.Warning{Message: err.Error(), Outage: true})
			d.host.After(min(cmp.Or(d.plan.Rescan, listingRetry), listingRetry), func() { d.scan(later) })
		case err != nil:
			d.fail(err)
		default:
			d.listingErr = nil
			d.warn(listingTopic, "")
			d.welcome(found, later)
			if d.plan.Rescan > 0 {
				d.host.After(d.plan.Rescan, func() { d.scan(true) })
			}
		}
	})
}

// welcome opens the instance's share of new names.
func (d *sourceDriver) welcome(names []string, later bool) {
	var mine []*partition
	for _, name := range names {
		slot := int(crc32.ChecksumIEEE([]byte(name)) >> 1)
		if d.known[operator.AwaitedPartition] {
			slot = d.spec.Self.Node
		}
		if slot%d.node.Parallelism == d.spec.Self.Index {
			p := &partition{Partition: batch.Partition{Source: d.node.ID, Name: name, Slot: slot}, later: later}
			mine = append(mine, p)
			d.adopt(p)
		}
	}
	if !d.loaded {
		d.finishLoading()
		return
	}
	// By the next scan, other instances have opened the partitions that appeared with
	// these. Reading sooner could move the watermark past all of their rows.
	if d.node.Parallelism > 1 && len(d.spec.Graph.Assigners(d.spec.Self.Node)) > 0 {
		mine, d.settling = d.settling, mine
	}
	for _, p := range mine {
		d.ready.push(p)
	}
}

// dealPartitions returns an instance's share, with the live ones spread evenly.
func dealPartitions(ctx context.Context, spec Spec, all map[string]*partition) ([]*partition, error) {
	var live, ended []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if all[name].ended {
			ended = append(ended, name)
		} else {
			live = append(live, name)
		}
	}

	// Sources start at different slots, so that those with one partition spread out.
	slot := 0
	for _, earlier := range spec.Graph.Nodes[:spec.Self.Node] {
		if earlier.Plan.Source != nil {
			slot++
		}
	}
	node := spec.Graph.Nodes[spec.Self.Node]
	var mine []*partition
	for i, name := range append(live, ended...) {
		p := all[name]
		p.Partition = batch.Partition{Source: node.ID, Name: name, Slot: slot + i}
		if all[operator.AwaitedPartition] != nil {
			p.Slot = spec.Self.Node
		}
		if p.Slot%node.Parallelism != spec.Self.Index {
			continue
		}
		if verifier, ok := node.Plan.Source.Source.(operator.Verifier); ok && len(p.position) > 0 {
			if err := verifier.Verify(ctx, name, p.position, p.ended); err != nil {
				return nil, err
			}
		}
		mine = append(mine, p)
	}
	return mine, nil
}
