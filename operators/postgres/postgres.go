// Package postgres holds postgres-sink.
//
// A stock server has no prepared transactions, so rows are staged in a table of
// tidemark's own. Once a checkpoint covers them, one transaction moves them to the
// user's table and notes that in a ledger, which makes repeating it harmless.
package postgres

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
)

// Definitions returns postgres-sink.
func Definitions() []operator.Definition {
	return []operator.Definition{{
		Type:     "postgres-sink",
		Summary:  "Appends or upserts each row exactly once, to a PostgreSQL table.",
		Inputs:   []string{"input"},
		Settings: func() operator.Settings { return &settings{Create: true} },
	}}
}

type settings struct {
	URL         string                 `setting:"url,required" doc:"The database, such as postgres://user@localhost:5432/name?sslmode=verify-full."`
	Password    string                 `setting:"password" doc:"The password, if it is not in the URL; here it needs no escaping."`
	Table       string                 `setting:"table,required" doc:"The table to write to, as name or schema.name; case matters."`
	Key         []string               `setting:"key" doc:"The columns that identify a row, so that a later one replaces it; without them, rows are appended."`
	Create      bool                   `setting:"create" doc:"Whether to create the table if it is missing; true by default."`
	CreateTypes operator.Named[string] `setting:"create_types" doc:"Other types than the usual ones for columns of a table that is created, such as int4, timestamp or time[]."`
	EarlierRows string                 `setting:"earlier_rows" oneof:"refuse keep" doc:"With keep, rows that another run has written neither stop an appending job nor are deleted by --overwrite."`
}

// longestName is how many bytes of a name PostgreSQL keeps.
const longestName = 63

// destination is a valid sink. Its instances share it.
type destination struct {
	server *server
	layout layout
	create bool
	// createTypes has the type of each column in a table that is created.
	createTypes []string
	// keepsEarlierRows means that other runs' rows are neither refused nor deleted.
	keepsEarlierRows bool
}

func (s *settings) Plan(p *operator.Planner) (*operator.Plan, error) {
	server, err := parseServer(s.URL, s.Password, p)
	if err != nil {
		return nil, operator.At("url").Wrap(err)
	}
	layout, err := s.layout(p.Inputs[0])
	if err != nil {
		return nil, err
	}
	if len(s.Key) > 0 && s.EarlierRows == "refuse" {
		return nil, operator.At("earlier_rows").Errorf("with a key, earlier rows are replaced rather than added to; remove earlier_rows")
	}
	createTypes, err := s.createTypes(p.Inputs[0])
	if err != nil {
		return nil, err
	}
	d := &destination{server: server, layout: layout, create: s.Create, createTypes: createTypes, keepsEarlierRows: s.EarlierRows == "keep"}
	return &operator.Plan{
		AcceptsRevisions: true,
		NeedsPositions:   layout.Positioned,
		Routes:           []operator.Route{{Key: layout.Key}},
		Destination: &operator.Destination{Claim: func(ctx context.Context, request operator.ClaimRequest) (func(), error) {
			return func() {}, d.claim(ctx, request)
		}},
		New: func(ctx operator.Context) (operator.Operator, error) { return newSink(ctx, d) },
	}, nil
}

func (s *settings) layout(input operator.Stream) (layout, error) {
	l := layout{Table: s.Table, Columns: input.Schema}
	schema, table, qualified := strings.Cut(s.Table, ".")
	if qualified {
		l.Schema, l.Table = schema, table
	}
	switch {
	case !isName(l.Table) || qualified && !isName(l.Schema) || strings.Contains(l.Table, "."):
		return l, operator.At("table").Errorf("%q is not a table's name; write name or schema.name, each of 1 to %d bytes", s.Table, longestName)
	case l.Table == stagedTable || l.Table == ledgerTable || l.Table == keysTable:
		return l, operator.At("table").Errorf("tidemark keeps its own records in %s; choose another table", l.Table)
	}
	for _, column := range input.Schema {
		if !isName(column.Name) {
			return l, operator.At("input").Errorf("PostgreSQL cannot have a column named %q; rename it with a map, to at most %d bytes", column.Name, longestName)
		}
		if !hasStorableNames(column.Type) {
			return l, operator.At("input").Errorf("a field of the column %q has a name that holds NUL or is not UTF-8, which PostgreSQL cannot store; rename it", column.Name)
		}
	}
	for i, name := range s.Key {
		at := []string{"key", strconv.Itoa(i)}
		position, err := input.Column(name, at...)
		switch {
		case err != nil:
			return l, err
		case slices.Contains(l.Key, position):
			return l, operator.At(at...).Errorf("%q is listed twice; remove one", name)
		case input.Revised && isRevisionColumn(name):
			return l, operator.At(at...).Errorf("with %q in the key, revisions would not replace each other; remove it, or remove the key to keep them all", name)
		}
		l.Key = append(l.Key, position)
	}
	if len(l.Key) == 0 {
		return l, nil
	}
	l.Windowed, l.Revised = input.Windowed, input.Revised
	l.Positioned = !l.Windowed && !l.Revised
	l.Timed = l.Positioned && input.Timed
	if l.Revised && (l.find(revisionColumn, batch.Int) < 0 || l.find(firingColumn, batch.String) < 0) {
		return l, operator.At("key").Errorf("the input is revised, and without its columns revision and firing the last word on a row cannot be told; keep both in the maps upstream, though the table need not have them")
	}
	return l, nil
}

func hasStorableNames(t batch.Type) bool {
	if t.Layout() == batch.InItems {
		return hasStorableNames(t.Item())
	}
	return !slices.ContainsFunc(t.Fields(), func(f batch.Field) bool { return textFault([]byte(f.Name)) != "" || !hasStorableNames(f.Type) })
}

func isName(name string) bool {
	return name != "" && len(name) <= longestName && textFault([]byte(name)) == ""
}
