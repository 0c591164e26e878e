package postgres

import (
	"encoding/hex"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/tidemark/tidemark/batch"
)

// The columns that windows add to their results.
const (
	startColumn, endColumn       = "window_start", "window_end"
	revisionColumn, firingColumn = "revision", "firing"
	retracted                    = "retracted"
)

// layout says what staged rows hold and where they go. Checkpoints store it as
// JSON, so that rows staged before a job was edited are published as they were meant.
type layout struct {
	// Schema is empty until the server has resolved a name that gives none.
	Schema, Table string
	Columns       batch.Schema `json:"-"`
	Key           []int
	// These are set only with a Key. Rows that are neither Windowed nor Revised are
	// Positioned, and may be Timed. Windowed and Timed ones are staged with their event times.
	Windowed, Revised, Positioned, Timed bool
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
	writer            batch.JSONWriter
	timed, positioned bool
	// windowed and revised are the layout's, and start is the position of window_start, or -1.
	windowed, revised bool
	start             int
	// compared lists the columns outside the key.
	compared []int
	rank     []byte
}

func (l layout) stager() *stager {
	s, fields := &stager{timed: l.Windowed || l.Timed, positioned: l.Positioned}, make(batch.Schema, len(l.Columns))
	s.windowed, s.revised, s.start = l.Windowed, l.Revised, l.find(startColumn, batch.Timestamp)
	for i := range fields {
		if fields[i].Name = field(i); !slices.Contains(l.Key, i) {
			s.compared = append(s.compared, i)
		}
	}
	s.writer = batch.NewJSONWriter(fields)
	return s
}

func (s *stager) appendRow(dst []byte, rows *batch.Batch, row int) []byte {
	dst = s.writer.AppendRow(dst, rows, row)
	dst = dst[:len(dst)-1]
	if s.timed {
		dst = strconv.AppendInt(append(dst, `,"t":`...), rows.Times[row], 10)
	}
	position := rows.Position(row)
	switch {
	case s.revised:
		s.rank, position = appendWindowRank(s.rank[:0], rows, row, s.start), batch.Position{}
	case s.windowed || s.positioned && (s.timed || position != batch.Position{}):
		s.rank = appendRank(s.rank[:0], rows, row, s.compared)
	default:
		// A row with neither a time nor a position has only its arrival to go by.
		return append(dst, '}')
	}
	dst = hex.AppendEncode(append(dst, `,"p":"\\x`...), []byte(position.Partition))
	return append(hex.AppendEncode(append(dst, `","rank":"\\x`...), s.rank), '"', '}')
}
