// Package nexmark holds connectors.
package nexmark

import "github.com/tidemark/tidemark/operator"

// Definitions lists the package's operators.
func Definitions() []operator.Definition { return nil }
