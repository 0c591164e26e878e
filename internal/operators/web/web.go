// Package web holds connectors.
package web

import "github.com/tidemark/tidemark/operator"

// Definitions lists the package's operators.
func Definitions() []operator.Definition { return nil }
