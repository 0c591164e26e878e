package format1

import (
	"cmp"
	"iter"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/structs"
)

// KeyedState is all of one value, list or map of a typed operator for one key, or one time of a timer.
type KeyedState struct {
	// Key has the key in this Row.
	Key        []batch.Column
	Row        int
	Name, Kind string
	content    []byte
}

// KeyedStates reads the table "state", whose rows are a key, a name, a kind, and the content as CBOR.
func KeyedStates(ctx operator.Context, keyColumns int) iter.Seq[KeyedState] {
	return func(yield func(KeyedState) bool) {
		for _, rows := range ctx.Restored("state") {
			key, own := rows.Columns[:keyColumns], rows.Columns[keyColumns:]
			for row := range rows.Len {
				if !yield(KeyedState{key, row, string(own[0].Text(row)), string(own[1].Text(row)), own[2].Text(row)}) {
					return
				}
			}
		}
	}
}

// Item is a value, or one of a list's or a map's. Expires is 0 in a state that does not expire.
type Item[T any] struct {
	_       struct{} `cbor:",toarray"`
	Value   T
	Expires int64
}

// Value reads the content of a typed.Value.
func Value[T any](s KeyedState) (Item[T], error) { return structs.Load[Item[T]](s.content) }

// List reads that of a typed.List.
func List[T any](s KeyedState) ([]Item[T], error) { return structs.Load[[]Item[T]](s.content) }

// Map reads that of a typed.Map.
func Map[K cmp.Ordered, V any](s KeyedState) (map[K]Item[V], error) {
	return structs.Load[map[K]Item[V]](s.content)
}

// Timer reads the time of a typed.Timer.
func Timer(s KeyedState) (int64, error) { return structs.Load[int64](s.content) }
