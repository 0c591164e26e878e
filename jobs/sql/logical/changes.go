package logical

// Change is why a node may take back rows that it has given, even if its inputs only grow.
type Change struct {
	// What names the construct. Remedy is the nearest query whose result only grows.
	What, Remedy string
}

// Changes returns nil if the node only adds rows, as long as its inputs do.
func (n *Node) Changes() *Change {
	input := n.InputColumns()
	switch op := n.Op.(type) {
	case Aggregate:
		if ByWindow(op.Keys, input) == nil && (len(op.Calls) > 0 || len(op.Keys) == 0) {
			return &Change{op.What + " with no window", "read from a window function such as TUMBLE, and group by both window_start and window_end"}
		}
	case Over:
		switch {
		case op.RanksWindows(input), InTimeOrder(op.OrderBy, input):
		case op.KeepsLatest(input):
			return &Change{"keeping the latest row of each key", "keep the latest of each window, or join it FOR SYSTEM_TIME AS OF a time"}
		case op.Ranks():
			return &Change{"a top-n with no window", "partition by window_start and window_end too, or order by the time attribute"}
		default:
			return &Change{"OVER in an order that does not start with a rising time attribute", "order by the column that has the WATERMARK"}
		}
	case Sort:
		if !InTimeOrder(op.OrderBy, input) {
			return &Change{"an ORDER BY that does not start with a rising time attribute", "order by the column that has the WATERMARK, or rank the rows of each window"}
		}
	case Join:
		if terms := op.Terms(n.Inputs); op.Kind != Inner && op.Kind != Semi && op.AsOf == nil && terms.Window == nil && terms.Bounds == nil {
			what := map[JoinKind]string{Anti: "NOT EXISTS, NOT IN or EXCEPT"}[op.Kind]
			if what == "" {
				what = "a " + string(op.Kind) + " outer join"
			}
			return &Change{what + " with no bound in time", "bound one side's time attribute by the other's from both ends, or join on window_start and window_end"}
		}
	}
	return nil
}
