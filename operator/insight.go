package operator

// The runtime may call these two while another of the operator's methods waits in
// Context.Emit or Context.Await. They must change nothing and be quick.

// Waiter is an Advancer that tells `tidemark explain` what it waits for.
type Waiter interface {
	// Awaits returns the watermark at which it next has something to emit, or eventtime.End.
	Awaits() int64
}

// Sizer is an Operator that knows about how much memory its state takes, which
// counts toward its job's limit. Any other is taken to be as large as its last snapshot.
type Sizer interface {
	StateBytes() int64
}
