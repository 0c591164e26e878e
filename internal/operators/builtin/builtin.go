// Package builtin lists the operators that come with tidemark.
package builtin

import (
	"slices"

	"github.com/tidemark/tidemark/internal/operators/join"
	"github.com/tidemark/tidemark/internal/operators/kafka"
	"github.com/tidemark/tidemark/internal/operators/nexmark"
	"github.com/tidemark/tidemark/internal/operators/ordered"
	"github.com/tidemark/tidemark/internal/operators/postgres"
	"github.com/tidemark/tidemark/internal/operators/sink"
	"github.com/tidemark/tidemark/internal/operators/source"
	"github.com/tidemark/tidemark/internal/operators/transform"
	"github.com/tidemark/tidemark/internal/operators/watermark"
	"github.com/tidemark/tidemark/internal/operators/web"
	"github.com/tidemark/tidemark/internal/operators/window"
	"github.com/tidemark/tidemark/internal/runtime/catalog"
	"github.com/tidemark/tidemark/operator"
)

// Registry holds every built-in operator, and then these extensions.
func Registry(extensions ...operator.Extension) *catalog.Registry {
	var all []operator.Extension
	for _, definition := range slices.Concat(
		source.Definitions(),
		transform.Definitions(),
		watermark.Definitions(),
		window.Definitions(),
		join.Definitions(),
		ordered.Definitions(),
		sink.Definitions(),
		kafka.Definitions(),
		postgres.Definitions(),
		web.Definitions(),
		nexmark.Definitions(),
	) {
		all = append(all, definition)
	}
	return catalog.Extended(all, extensions)
}
