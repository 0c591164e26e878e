// Package source holds the operators that read files, stdin and sockets, and
// those that make rows up.
package source

import (
	"math"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
)

// Definitions returns the sources.
func Definitions() []operator.Definition {
	return []operator.Definition{
		{Type: "file-source", Summary: "Reads files, each as one partition.", Settings: newFileSettings},
		{Type: "stdin-source", Summary: "Reads standard input until it ends.", Settings: func() operator.Settings { return &stdinSettings{} }},
		{Type: "socket-source", Summary: "Connects to a TCP server and reads until it closes.", Settings: func() operator.Settings { return &socketSettings{} }},
		{Type: "generator-source", Summary: "Makes up rows, the same ones every time.", Settings: newGeneratorSettings},
		{Type: "datagen-source", Summary: "Makes up sequences and random values of any SQL type.", Settings: func() operator.Settings { return &datagenSettings{Partitions: 1} }},
	}
}

// decodedOutputs returns the outputs of a source that decodes and ends by itself.
func decodedOutputs(schema batch.Schema) []operator.Output {
	skipped := operator.ErrorsOutput
	skipped.Bounded = true
	return []operator.Output{{Stream: operator.Stream{Schema: schema, Partitioned: true, Bounded: true}}, skipped}
}

func checkRate(rate *float64) error {
	if rate != nil && (!(*rate >= minRate) || math.IsInf(*rate, 0)) {
		return operator.At("rate").Errorf("%v is not a usable rate; give a positive number of rows per second, or leave it out", *rate)
	}
	return nil
}
