package typed

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/tidemark/tidemark/batch"
)

// entry is all that one key has.
type entry struct {
	key string
	// cells has an item for each declared state, which is nil while that is empty.
	cells []cell
	// alarms are in order of timer and then time.
	alarms []*alarm
}

func (e *entry) empty() bool {
	return len(e.alarms) == 0 && !slices.ContainsFunc(e.cells, func(c cell) bool { return c != nil })
}

func (in *instance) entryFor(key []byte) *entry {
	e := in.entries[string(key)]
	if e == nil {
		e = &entry{key: string(key), cells: make([]cell, len(in.states))}
		in.entries[e.key] = e
	}
	return e
}

const nullKey, presentKey = 0, 1

// encodeKey gives equal text just for keys that batch.Compare finds equal.
func encodeKey(text []byte, columns []batch.Column, key []int, row int) []byte {
	for _, position := range key {
		column := &columns[position]
		if column.IsNull(row) {
			text = append(text, nullKey)
			continue
		}
		text = append(text, presentKey)
		switch column.Type {
		case batch.String:
			text = append(binary.BigEndian.AppendUint64(text, uint64(len(column.Text(row)))), column.Text(row)...)
		case batch.Float:
			value := column.Floats[row]
			if value == 0 {
				value = 0
			} else if math.IsNaN(value) {
				value = math.NaN()
			}
			text = binary.BigEndian.AppendUint64(text, math.Float64bits(value))
		default:
			text = binary.BigEndian.AppendUint64(text, uint64(column.Ints[row]))
		}
	}
	return text
}

// appendKey undoes encodeKey.
func appendKey(columns []batch.Column, text string) {
	for i := range columns {
		column := &columns[i]
		if text[0] == nullKey {
			column.AppendNull()
			text = text[1:]
			continue
		}
		word := binary.BigEndian.Uint64([]byte(text[1:9]))
		text = text[9:]
		switch column.Type {
		case batch.String:
			column.AppendString(text[:word])
			text = text[word:]
		case batch.Float:
			column.AppendFloat(math.Float64frombits(word))
		default:
			column.AppendInt(int64(word))
		}
	}
}
