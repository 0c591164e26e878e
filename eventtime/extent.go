package eventtime

// Extent is a range of event times, with both ends included.
type Extent struct {
	First, Last int64
}

// NoExtent holds no time.
var NoExtent = Extent{First: End, Last: None}

// Join returns the smallest extent that holds both.
func (e Extent) Join(other Extent) Extent {
	return Extent{min(e.First, other.First), max(e.Last, other.Last)}
}
