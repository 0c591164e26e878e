package eventtime

// State says whether a stream's watermark should hold its readers back.
type State uint8

const (
	// Active streams hold their readers to their watermark.
	Active State = iota
	// Idle streams have had nothing to read for a while.
	Idle
	// Vacant streams have no partition with a clock. Unlike idle ones, they
	// never supply a watermark.
	Vacant
	// Finished streams will send no more rows.
	Finished
)

func (s State) String() string {
	return [...]string{"active", "idle", "vacant", "finished"}[s]
}

// Progress is how far one stream has got.
type Progress struct {
	Watermark int64
	State     State
}

// Start is the progress of a stream that has said nothing yet.
var Start = Progress{Watermark: None}

// Combine gives the progress of an operator with these inputs: the minimum of
// the active ones, or else the maximum of the idle ones. The caller keeps the
// result from going back.
func Combine(inputs []Progress) Progress {
	combined := Progress{Watermark: End, State: Finished}
	for _, input := range inputs {
		switch {
		case input.State < combined.State:
			combined = input
		case input.State == Active && combined.State == Active:
			combined.Watermark = min(combined.Watermark, input.Watermark)
		case input.State == Idle && combined.State == Idle:
			combined.Watermark = max(combined.Watermark, input.Watermark)
		}
	}
	if combined.State == Vacant {
		combined.Watermark = None
	}
	return combined
}

// Slowest gives the progress of the instances of one keyed operator. They all
// hear the same inputs, so one that is idle while another is active has only
// not heard yet, and leaving it out would make its results late.
func Slowest(instances []Progress) Progress {
	slowest := Progress{Watermark: End, State: Finished}
	for _, instance := range instances {
		slowest.State = min(slowest.State, instance.State)
		if instance.State <= Idle {
			slowest.Watermark = min(slowest.Watermark, instance.Watermark)
		}
	}
	if slowest.State == Vacant {
		slowest.Watermark = None
	}
	return slowest
}
