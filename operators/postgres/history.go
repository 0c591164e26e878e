package postgres

import (
	"encoding/json"
	"math"
)

// history gives, by job id, the last checkpoint whose rows a job takes for its own.
type history map[string]uint64

// parameter is the history as JSON, which is how statements take it.
func (h history) parameter() string {
	bounded := make(map[string]int64, len(h))
	for job, last := range h {
		bounded[job] = int64(min(last, math.MaxInt64))
	}
	text, _ := json.Marshal(bounded) // Such a map always can be.
	return string(text)
}

// origin is the sink that a delivery comes from.
type origin struct {
	operator string
	history  history
}
