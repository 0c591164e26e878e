package postgres

import (
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/tidemark/tidemark/batch"
)

const layoutVersion = 1

// The columns that windows add to their results.
const (
	startColumn, endColumn       = "window_start", "window_end"
	revisionColumn, firingColumn = "revision", "firing"
	retracted                    = "retracted"
)

// layout says what staged rows hold and where they go. Checkpoints store it as
// JSON, so that rows staged before a job was edited are published as they were meant.
type layout struct {
	Version int
	// Schema is empty until the server has resolved a name that gives none.
	Schema, Table string
	Columns       batch.Schema
	Key           []int
	// These two are set only with a Key. Windowed rows are staged with their event times.
	Windowed, Revised bool
}

// String names the table in messages.
func (l layout) String() string {
	if l.Schema == "" {
		return l.Table
	}
	return l.Schema + "." + l.Table
}

// inSchema quotes the name of a table in the same schema as the user's.
func (l layout) inSchema(table string) string { return pgx.Identifier{l.Schema, table}.Sanitize() }

func (l layout) target() string { return l.inSchema(l.Table) }

// find returns the position of a column with this name and type, or -1.
func (l layout) find(name string, kind batch.Type) int {
	return slices.Index(l.Columns, batch.Field{Name: name, Type: kind})
}

func isRevisionColumn(name string) bool { return name == revisionColumn || name == firingColumn }

func quote(name string) string { return pgx.Identifier{name}.Sanitize() }

// field is a column's name in staged rows.
func field(position int) string { return "c" + strconv.Itoa(position) }

// stager writes rows as they are staged: as JSON objects, whose values the server
// reads with the input functions of the table's own types.
type stager struct {
	writer   batch.JSONWriter
	windowed bool
}

func (l layout) stager() stager {
	fields := make(batch.Schema, len(l.Columns))
	for i := range fields {
		fields[i].Name = field(i)
	}
	return stager{batch.NewJSONWriter(fields), l.Windowed}
}

func (s stager) appendRow(dst []byte, rows *batch.Batch, row int) []byte {
	dst = s.writer.AppendRow(dst, rows, row)
	if s.windowed {
		dst = append(strconv.AppendInt(append(dst[:len(dst)-1], `,"t":`...), rows.Times[row], 10), '}')
	}
	return dst
}
