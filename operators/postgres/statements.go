package postgres

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
)

// Statements are made of quoted identifiers, types as the server quotes them, and
// positional names of tidemark's own. Values only ever travel as parameters.

func list(parts []string) string { return strings.Join(parts, ", ") }

func (t *table) each(positions []int, render func(position int) string) []string {
	parts := make([]string, len(positions))
	for i, position := range positions {
		parts[i] = render(position)
	}
	return parts
}

// written lists the positions of the columns that the table has.
func (t *table) written() (positions []int) {
	for position, c := range t.columns {
		if c != nil {
			positions = append(positions, position)
		}
	}
	return positions
}

// updated lists the positions of the columns that an upsert changes in a row that is there.
func (t *table) updated() []int {
	return slices.DeleteFunc(t.written(), func(position int) bool { return len(t.Key) == 0 || slices.Contains(t.Key, position) })
}

// inexact picks the columns whose type is not the one that tidemark would give them.
func (t *table) inexact(positions []int) []int {
	return slices.DeleteFunc(slices.Clone(positions), func(position int) bool { return t.columns[position].Type == exactType(t.Columns[position].Type) })
}

func (t *table) name(position int) string { return quote(t.columns[position].Name) }

// reading returns the type as which a staged value is parsed, and the expression that makes the column's value of that.
func (t *table) reading(position int) (parsedAs, value string) {
	c, own, staged := t.columns[position], t.Columns[position].Type, field(position)
	if c == nil {
		return exactType(own), staged
	}
	brackets := ""
	if c.IsArray {
		brackets = "[]"
	}
	switch element := c.element(own); {
	case own == batch.String && c.isJSON():
		// The text stands for the document that it spells.
		return "text", staged + "::" + c.Type
	case element == batch.Bytes:
		return "text" + brackets, c.mapElements(staged, "decode(%s, 'base64')")
	case element.Kind() == batch.KindDecimal && c.Kind != "numeric":
		// No integer type parses 5.00.
		return "numeric" + brackets, staged + "::" + c.Type
	}
	return c.Type, staged
}

// records reads a JSON array of staged rows as r, in the table's types, numbering them in r.ordinality.
func (t *table) records(array string) string {
	fields, values := []string{"t bigint", "p bytea", "rank bytea"}, []string{"t", "p", "rank", "ordinality"}
	for position := range t.columns {
		parsedAs, value := t.reading(position)
		fields, values = append(fields, field(position)+" "+parsedAs), append(values, value+" AS "+field(position))
	}
	return fmt.Sprintf("LATERAL (SELECT %s FROM ROWS FROM (json_to_recordset(%s) AS (%s)) WITH ORDINALITY parsed) r", list(values), array, list(fields))
}

// trialStatement converts the rows in $1 as publishing will. It is empty if no value can fail to convert.
func (t *table) trialStatement() string {
	narrow := t.inexact(t.written())
	if len(narrow) == 0 {
		return ""
	}
	counts := t.each(narrow, func(position int) string { return "count(" + field(position) + ")" })
	return fmt.Sprintf("SELECT %s FROM %s", list(counts), t.records("$1::json"))
}

// publishArguments are publishStatement's.
func (t *table) publishArguments(d delivery, by origin) []any {
	if len(t.Key) == 0 {
		return []any{d.id}
	}
	return []any{d.id, t.Table, d.job, d.checkpoint, by.operator, by.history.parameter()}
}

// publishStatement writes the rows that are staged under the id in $1 to the table.
func (t *table) publishStatement() string {
	staged := fmt.Sprintf("%s s, %s WHERE s.id = $1", t.inSchema(stagedTable), t.records("s.data"))
	insert := fmt.Sprintf("INSERT INTO %s AS stored (%s) SELECT %s", t.target(), list(t.each(t.written(), t.name)), list(t.each(t.written(), field)))
	if len(t.Key) == 0 {
		return insert + " FROM " + staged
	}
	steps := []string{t.lastRows(staged), "final AS (" + t.standing() + ")", "noted AS (" + t.noteKeys() + ")"}
	if t.Revised {
		steps = append(steps, t.retractions(), "forgotten AS ("+t.forgetKeys()+")")
	}
	// The count makes the lookups in final end before the table grows under them.
	return fmt.Sprintf("WITH %s %s FROM final WHERE NOT retracted AND (SELECT count(*) FROM final) > 0 %s", list(steps), insert, t.onConflict())
}

// lastRows defines "last", which has one of the staged rows for each key.
func (t *table) lastRows(staged string) string {
	key := list(t.each(t.Key, field))
	if !t.Revised {
		return fmt.Sprintf("last AS (SELECT DISTINCT ON (%s) r.*, false AS retracted FROM %s ORDER BY %[1]s, t DESC, p DESC NULLS LAST, rank DESC, s.chunk DESC, ordinality DESC)", key, staged)
	}
	// Revisions may arrive out of order within a checkpoint, though never across a
	// barrier, and are numbered for each window. So each window's last word is found
	// first, and then for each key the latest window that still stands.
	window, latestFirst := "t", "t DESC"
	if start := t.find(startColumn, batch.Timestamp); start >= 0 && !slices.Contains(t.Key, start) {
		window, latestFirst = window+", "+field(start), latestFirst+", "+field(start)+" NULLS LAST"
	}
	return fmt.Sprintf(`
		latest AS (SELECT DISTINCT ON (%[1]s, %[2]s) r.*, (%[3]s::text = '%[4]s') IS TRUE AS retracted FROM %[5]s
			ORDER BY %[1]s, %[2]s, %[6]s DESC, s.chunk DESC, ordinality DESC),
		last AS (SELECT DISTINCT ON (%[1]s) * FROM latest ORDER BY %[1]s, retracted, %[7]s)`,
		key, window, field(t.find(firingColumn, batch.String)), retracted, staged, field(t.find(revisionColumn, batch.Int)), latestFirst)
}

// supersedable is the condition that the stored row is not that of a later window.
// It settles a key that several windows share, whichever checkpoints they fall in.
func (t *table) supersedable(incoming func(position int) string) string {
	end := t.find(endColumn, batch.Timestamp)
	if !t.Windowed || end < 0 {
		return "true"
	}
	return fmt.Sprintf("(stored.%s > %s) IS NOT TRUE", t.name(end), incoming(end))
}

func (t *table) onConflict() string {
	excluded := func(position int) string { return "excluded." + t.name(position) }
	others := t.updated()
	action := "NOTHING"
	if len(others) > 0 {
		assignments := t.each(others, func(position int) string { return t.name(position) + " = " + excluded(position) })
		action = fmt.Sprintf("UPDATE SET %s WHERE %s", list(assignments), t.supersedable(excluded))
	}
	return fmt.Sprintf("ON CONFLICT (%s) DO %s", list(t.each(t.Key, t.name)), action)
}

// retractions deletes null keys apart, and only if there are any, since no index serves that comparison.
func (t *table) retractions() string {
	incoming := func(position int) string { return "final." + field(position) }
	deletion := func(equals string) string {
		matches := t.each(t.Key, func(position int) string { return t.stored(position) + equals + incoming(position) })
		return fmt.Sprintf("DELETE FROM %s stored USING final WHERE final.retracted AND %s AND %s", t.target(), strings.Join(matches, " AND "), t.supersedable(incoming))
	}
	hasNull := "num_nulls(" + list(t.each(t.Key, incoming)) + ") > 0"
	return fmt.Sprintf("deleted AS (%s), deleted_nulls AS (%s AND %s AND EXISTS (SELECT FROM final WHERE retracted AND %[3]s))",
		deletion(" = "), deletion(" IS NOT DISTINCT FROM "), hasNull)
}
