// Package kafka holds the operators that read and write Kafka topics.
package kafka

import "github.com/tidemark/tidemark/operator"

// Definitions lists the package's operators.
func Definitions() []operator.Definition {
	return []operator.Definition{
		{Type: "kafka-source", Summary: "Reads the committed records of Kafka topics.", Settings: newSourceSettings},
		{Type: "kafka-sink", Summary: "Writes each row to a Kafka topic exactly once, in transactions.", Inputs: []string{"input"}, Settings: newSinkSettings},
	}
}
