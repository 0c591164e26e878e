// Package web holds the operators that take and send rows over HTTP.
package web

import "github.com/tidemark/tidemark/operator"

const keyHeader = "Idempotency-Key"

// Definitions returns http-source and http-sink.
func Definitions() []operator.Definition {
	return []operator.Definition{{
		Type:     "http-source",
		Summary:  "Listens for rows that clients POST, and answers once they are on disk.",
		Settings: func() operator.Settings { return newSourceSettings() },
	}, {
		Type:     "http-sink",
		Summary:  "Sends rows in batches, and repeats each under the same idempotency key until it is taken.",
		Inputs:   []string{"input"},
		Settings: func() operator.Settings { return newSinkSettings() },
	}}
}
