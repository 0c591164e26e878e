// Package builtin lists the operators that come with tidemark.
package builtin

import (
	"slices"

	"github.com/tidemark/tidemark/internal/operators/join"
	"github.com/tidemark/tidemark/internal/operators/ordered"
	"github.com/tidemark/tidemark/internal/operators/sink"
	"github.com/tidemark/tidemark/internal/operators/source"
	"github.com/tidemark/tidemark/internal/operators/transform"
	"github.com/tidemark/tidemark/internal/operators/watermark"
	"github.com/tidemark/tidemark/internal/operators/window"
	"github.com/tidemark/tidemark/internal/runtime/operator"
)

// Definitions returns every built-in operator.
func Definitions() []operator.Definition {
	return slices.Concat(
		source.Definitions(),
		transform.Definitions(),
		watermark.Definitions(),
		window.Definitions(),
		join.Definitions(),
		ordered.Definitions(),
		sink.Definitions(),
	)
}
