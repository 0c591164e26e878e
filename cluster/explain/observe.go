package explain

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/catalog"
	"github.com/tidemark/tidemark/runtime/graph"
	"github.com/tidemark/tidemark/runtime/inspect"
	"github.com/tidemark/tidemark/runtime/task"
)

const mostPartitions = 100

// Observe gives all of an observation but its checkpoints.
func (j Job) Observe(registry *catalog.Registry) *pb.Observation {
	q := j.inquire()
	o := &pb.Observation{Job: j.Status, Time: timestamppb.Now(), Explanation: q.explain()}
	if j.Graph == nil {
		return o
	}
	for position, node := range j.Graph.Nodes {
		o.Operators = append(o.Operators, q.operatorView(position))
		definition, _ := catalog.Operator(registry, node.Type)
		for i, edge := range node.Inputs {
			view := q.edgeView(position, i)
			if edge.Input < len(definition.Inputs) {
				view.Input = definition.Inputs[edge.Input]
			}
			o.Edges = append(o.Edges, view)
		}
		for _, in := range q.instancesOf(position) {
			o.PartitionCount += float64(in.GetPartitionCount())
		}
	}
	o.Partitions = q.partitionViews()
	return o
}

// instancesOf lists those that have ever answered.
func (q *analysis) instancesOf(operator int) []*Instance {
	if q.Instances == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(q.Instances[operator]), func(in *Instance) bool { return in.Inspection == nil })
}

func (q *analysis) operatorView(operator int) *pb.OperatorView {
	node, instances := q.Graph.Nodes[operator], q.instancesOf(operator)
	status := q.Status.GetOperators()[operator]
	view := &pb.OperatorView{Id: node.ID, Type: node.Type, Role: "operator", StateBytes: status.GetStateBytes(), DiskBytes: status.GetDiskBytes()}
	if node.Plan.Source != nil {
		view.Role = "source"
	} else if len(node.Plan.Outputs) == 0 {
		view.Role = "sink"
	}
	if node.Origin != nil {
		view.Does, view.Keeps = node.Origin.Does, node.Origin.State()
	}
	view.Columns = q.columnsOf(node)
	watermark, awaited := eventtime.End, eventtime.End
	for _, in := range instances {
		if q.Status.GetEnded() == nil {
			view.Backpressure, view.Busy = max(view.Backpressure, in.GetBackpressure()), max(view.Busy, in.busy())
		}
		if len(in.GetInputs()) > 0 && isTime(in.GetWatermark()) {
			watermark = min(watermark, in.GetWatermark())
		}
		if in.waits() {
			awaited = min(awaited, in.GetAwaited())
		}
	}
	view.InputWatermark, view.WaitsFor = Timestamp(watermark), Timestamp(awaited)
	view.Results, view.LateRows = latest(instances, (*Instance).GetResults), latest(instances, (*Instance).GetLateRows)
	view.Buckets, view.OpenBuckets = buckets(instances)
	return view
}

func (q *analysis) columnsOf(node *graph.Node) (columns []*pb.ColumnView) {
	var schema batch.Schema
	if len(node.Plan.Outputs) > 0 {
		schema = node.Plan.Outputs[0].Schema
	} else if len(node.Inputs) > 0 {
		schema = q.Graph.Output(node.Inputs[0]).Schema
	}
	for _, field := range schema {
		columns = append(columns, &pb.ColumnView{Name: strings.ToValidUTF8(field.Name, "\uFFFD"), Type: strings.ToValidUTF8(field.Type.String(), "\uFFFD")})
	}
	return columns
}

func latest(instances []*Instance, of func(*Instance) []*pb.SampledRow) (texts []string) {
	var rows []*pb.SampledRow
	for _, in := range instances {
		rows = append(rows, of(in)...)
	}
	slices.SortStableFunc(rows, func(a, b *pb.SampledRow) int { return cmp.Compare(b.GetAgeNanos(), a.GetAgeNanos()) })
	for _, row := range rows[max(len(rows)-task.SampledRows, 0):] {
		texts = append(texts, row.GetJson())
	}
	return texts
}

// buckets merges the instances' own. Those beyond what they show are taken to overlap as much as those within.
func buckets(instances []*Instance) (earliest []*pb.Bucket, total float64) {
	type bounds struct{ start, end int64 }
	keys, shown, open := map[bounds]float64{}, 0, 0.0
	for _, in := range instances {
		shown, open = shown+len(in.GetBuckets()), open+float64(in.GetOpenBuckets())
		for _, b := range in.GetBuckets() {
			keys[bounds{b.GetStart(), b.GetEnd()}] += float64(b.GetKeys())
		}
	}
	sorted := slices.SortedFunc(maps.Keys(keys), func(a, b bounds) int { return cmp.Or(cmp.Compare(a.end, b.end), cmp.Compare(a.start, b.start)) })
	for _, b := range sorted[:min(len(sorted), inspect.MostBuckets)] {
		earliest = append(earliest, &pb.Bucket{Start: Timestamp(b.start), End: Timestamp(b.end), Keys: keys[b]})
	}
	return earliest, float64(int64(open * float64(len(keys)) / float64(max(shown, 1))))
}

func (q *analysis) edgeView(reader, position int) *pb.EdgeView {
	node := q.Graph.Nodes[reader]
	edge := node.Inputs[position]
	output := q.Graph.Output(edge)
	view := &pb.EdgeView{From: q.id(edge.From), To: node.ID, Output: output.Name, Input: "input"}
	for _, in := range q.instancesOf(edge.From) {
		for _, out := range in.GetOutputs() {
			if int(out.GetReader()) == reader && int(out.GetEdge()) == position {
				view.Rows, view.Backpressure = view.Rows+float64(out.GetRows()), max(view.Backpressure, out.GetBackpressure())
			}
		}
	}
	var heard []eventtime.Progress
	var slowest *Instance
	for _, in := range q.instancesOf(reader) {
		if position < len(in.GetInputs()) {
			heard = append(heard, progressOf(in.GetInputs()[position]))
		}
		if slowest == nil || in.GetWatermark() < slowest.GetWatermark() {
			slowest = in
		}
	}
	progress := eventtime.Start
	if len(heard) > 0 {
		progress = eventtime.Combine(heard)
	}
	switch view.Watermark, view.State = Timestamp(progress.Watermark), progress.State.String(); {
	case !output.Timed && progress.State != eventtime.Finished:
		view.State = "untimed"
	case progress.State == eventtime.Vacant:
		view.State = eventtime.Idle.String()
	case len(node.Inputs) > 1 && slowest != nil:
		view.Limiting = q.limiting(slowest) == position
	}
	return view
}

func (q *analysis) partitionViews() (views []*pb.PartitionView) {
	limiting := map[*pb.InspectedPartition]bool{}
	for operator, instances := range q.Instances {
		if q.node(instances[0]).Plan.Assigner == nil {
			continue
		}
		if p := q.slowest(func(p *partition) bool { return p.assigner.Operator == operator }); p != nil {
			limiting[p.InspectedPartition] = true
		}
	}
	rank := func(p *partition) int {
		return 2*flag(p.GetEnded()) + flag(p.clock == nil) - flag(limiting[p.InspectedPartition])
	}
	sorted := slices.SortedFunc(slices.Values(q.partitions), func(a, b *partition) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), byHold(a, b)) })
	shown := map[*pb.InspectedPartition]bool{}
	for _, p := range sorted {
		if shown[p.InspectedPartition] || len(views) == mostPartitions {
			continue
		}
		shown[p.InspectedPartition] = true
		view := &pb.PartitionView{
			Source: q.id(p.source.Operator), Name: quoted(p.GetName()), Node: p.source.Node, State: string(p.state()),
			SilentSeconds: p.silence().Seconds(), Rows: float64(p.GetRows()), Limiting: limiting[p.InspectedPartition],
		}
		if p.clock != nil {
			view.Assigner, view.Watermark, view.Highest = q.id(p.assigner.Operator), Timestamp(p.watermark()), Timestamp(p.clock.GetHighest())
		}
		views = append(views, view)
	}
	return views
}
