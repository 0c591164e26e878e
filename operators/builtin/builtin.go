// Package builtin lists the operators that come with tidemark.
package builtin

import (
	"slices"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/join"
	"github.com/tidemark/tidemark/operators/kafka"
	"github.com/tidemark/tidemark/operators/match"
	"github.com/tidemark/tidemark/operators/nexmark"
	"github.com/tidemark/tidemark/operators/ordered"
	"github.com/tidemark/tidemark/operators/over"
	"github.com/tidemark/tidemark/operators/postgres"
	"github.com/tidemark/tidemark/operators/sink"
	"github.com/tidemark/tidemark/operators/source"
	"github.com/tidemark/tidemark/operators/transform"
	"github.com/tidemark/tidemark/operators/watermark"
	"github.com/tidemark/tidemark/operators/web"
	"github.com/tidemark/tidemark/operators/window"
	"github.com/tidemark/tidemark/runtime/catalog"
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
		over.Definitions(),
		match.Definitions(),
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
