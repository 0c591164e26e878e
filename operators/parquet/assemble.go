package parquet

import (
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go"

	"github.com/tidemark/tidemark/batch"
)

// maxNestedBytes bounds one row's list, map or struct, since a few bytes of levels can stand for any number of items.
const maxNestedBytes = 64 << 20

var errLevels = errors.New("the levels of a nested field do not add up")

// misfit is the fault of one value, where any other error is the whole file's.
type misfit struct{ error }

// assembler puts the values of a field together from those of its leaves.
type assembler struct {
	// name is the column's, with the path within it.
	name string
	// shape is nil if the file lacks the field, and absences tells of each such within it.
	shape    *shape
	absences []string
	// ifNull is set if a null is a fault.
	ifNull error
	// parts read a struct's fields, or the items of a list or map.
	parts []*assembler
	// leaves are all those that are read within the field. The first one's levels lead.
	leaves []*leaf
}

// appendRow adds the next row, or a null and a fault. It returns about how many bytes that took.
func (a *assembler) appendRow(to *batch.Column, faults map[int]error) (size int, _ error) {
	row, next := to.Len(), a.leaves[0].rows+1
	err := a.append(to, levels{}, &size)
	fault, isMisfit := errors.AsType[misfit](err)
	if !isMisfit {
		return size, err
	}
	to.Truncate(row)
	if to.AppendNull(); faults[row] == nil {
		faults[row] = fault.error
	}
	for _, c := range a.leaves {
		if err := c.passRows(next); err != nil {
			return size, err
		}
	}
	return size, nil
}

// expect peeks at a value that must have this repetition level, and at least this definition level.
func expect(c *leaf, at levels) (*parquet.Value, error) {
	value, err := c.peek()
	if err == nil && (value == nil || value.RepetitionLevel() != at.repetition || value.DefinitionLevel() < at.definition) {
		err = errLevels
	}
	return value, err
}

func (a *assembler) append(to *batch.Column, at levels, size *int) error {
	if a.shape == nil {
		to.AppendNull()
		return nil
	}
	value, err := expect(a.leaves[0], at)
	if err != nil {
		return err
	}
	if *size += 8; *size > maxNestedBytes {
		return misfit{fmt.Errorf("column %q: one row's items take over %d MiB; leave the column out, or read fewer of its fields", a.name, maxNestedBytes>>20)}
	}
	switch at.definition = value.DefinitionLevel(); {
	case at.definition < a.shape.defined || a.shape.form == single && value.IsNull():
		if a.ifNull != nil {
			return misfit{a.ifNull}
		}
		to.AppendNull()
		*size += 8 * (len(a.leaves) - 1)
		return a.passAbsent(at)
	case a.shape.form == single:
		return a.appendSingle(to, *value, size)
	case a.shape.form == group:
		at.definition = a.shape.defined
		for i, part := range a.parts {
			if err := part.append(&to.OpenFields()[i], at, size); err != nil {
				return err
			}
		}
		to.EndStruct()
		return nil
	case at.definition == a.shape.defined:
		to.EndList()
		return a.passAbsent(at)
	}
	return a.appendItems(to, levels{at.repetition, a.shape.defined + 1}, size)
}

// passAbsent drops the one value with which each leaf marks a null, or an empty list.
func (a *assembler) passAbsent(at levels) error {
	for _, c := range a.leaves {
		if value, err := expect(c, at); err != nil {
			return err
		} else if value.DefinitionLevel() != at.definition {
			return errLevels
		}
		c.pop()
	}
	return nil
}

func (a *assembler) appendSingle(to *batch.Column, value parquet.Value, size *int) error {
	if kind := value.Kind(); kind == parquet.ByteArray || kind == parquet.FixedLenByteArray {
		*size += len(value.ByteArray())
	}
	if err := a.leaves[0].convert(to, value); err != nil {
		return misfit{err}
	}
	a.leaves[0].pop()
	return nil
}

func (a *assembler) appendItems(to *batch.Column, at levels, size *int) error {
	for more := true; more; {
		if err := a.parts[0].append(to.OpenItems(), at, size); err != nil {
			return err
		}
		next, err := a.leaves[0].peek()
		if err != nil {
			return err
		}
		at.repetition = a.shape.column.MaxRepetitionLevel()
		more = next != nil && next.RepetitionLevel() >= at.repetition
	}
	if to.Type.IsList() {
		to.EndList()
	} else if err := to.EndMap(); err != nil {
		return misfit{fmt.Errorf("column %q: %w, or read it as a %v", a.name, err, batch.ListOf(to.Type.Item()))}
	}
	return nil
}
