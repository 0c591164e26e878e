package postgres

import (
	"encoding/json"
	"errors"

	"github.com/tidemark/tidemark/batch"
)

const layoutVersion = 2

var errLaterLayout = errors.New("its saved state is of a later format; run the release that saved it")

// storedLayout is a layout as checkpoints hold it. A type is its text, or in version 1 a number.
type storedLayout[T string | uint8] struct {
	Version int
	layout
	Columns []storedColumn[T]
}

type storedColumn[T string | uint8] struct {
	Name string
	Type T
}

func (l layout) encode() ([]byte, error) {
	stored := storedLayout[string]{Version: layoutVersion, layout: l}
	for _, column := range l.Columns {
		stored.Columns = append(stored.Columns, storedColumn[string]{column.Name, column.Type.String()})
	}
	return json.Marshal(stored)
}

func decodeLayout(data []byte) (layout, error) {
	var header struct{ Version int }
	switch err := json.Unmarshal(data, &header); {
	case err == nil && header.Version == 1:
		return decodeWith(data, numberedType)
	case err == nil && header.Version == layoutVersion:
		return decodeWith(data, batch.ParseType)
	}
	return layout{}, errLaterLayout
}

func decodeWith[T string | uint8](data []byte, typeOf func(T) (batch.Type, error)) (layout, error) {
	var stored storedLayout[T]
	if json.Unmarshal(data, &stored) != nil {
		return layout{}, errLaterLayout
	}
	l := stored.layout
	for _, column := range stored.Columns {
		t, err := typeOf(column.Type)
		if err != nil {
			return layout{}, errLaterLayout
		}
		l.Columns = append(l.Columns, batch.Field{Name: column.Name, Type: t})
	}
	return l, nil
}

func numberedType(number uint8) (batch.Type, error) {
	const listFlag = 0x80
	t, known := map[uint8]batch.Type{1: batch.String, 2: batch.Int, 3: batch.Float, 4: batch.Bool, 5: batch.Timestamp}[number&^listFlag]
	switch {
	case !known:
		return 0, errLaterLayout
	case number&listFlag != 0:
		return batch.ListOf(t), nil
	}
	return t, nil
}
