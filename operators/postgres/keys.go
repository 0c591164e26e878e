package postgres

import (
	"fmt"
	"slices"
	"strings"
)

// The table of keys has an entry for each row that was upserted. It says which of the job's
// rows that was, so that one which is earlier but arrives later does not replace it, and
// whether tidemark inserted it, so that --overwrite can delete it. It is a stored format.
const (
	keysTable      = "tidemark_keys"
	keysDefinition = `(target text, key bytea, inserted boolean, first_job text NOT NULL, first_checkpoint bigint NOT NULL,
		job text NOT NULL, checkpoint bigint NOT NULL, operator text, event_time bigint, partition bytea, rank bytea,
		written_at timestamptz NOT NULL DEFAULT now(), PRIMARY KEY (target, key))`
)

// mostNullPatterns bounds the lookups in a statement, of which each nullable key column doubles the number.
const mostNullPatterns = 16

// digest identifies a key, whatever its length, the order of its columns and the session's settings.
func (t *table) digest(value func(position int) string) string {
	byName := slices.SortedFunc(slices.Values(t.Key), func(a, b int) int { return strings.Compare(t.columns[a].Name, t.columns[b].Name) })
	values := t.each(byName, func(position int) string {
		switch c := t.columns[position]; c.Kind {
		case "timestamptz":
			return c.mapElements(value(position), "%s AT TIME ZONE 'UTC'")
		case "citext":
			return c.mapElements(value(position), "lower(%s::text)")
		case "bytea":
			return c.mapElements(value(position), "encode(%s, 'hex')")
		}
		return value(position)
	})
	return fmt.Sprintf("substr(sha256(convert_to(jsonb_build_array(%s)::text, 'UTF8')), 1, 16)", list(values))
}

func (t *table) stored(position int) string { return "stored." + t.name(position) }

// covered is the condition that a job's checkpoint is in a history.
func covered(job, checkpoint, history string) string {
	return fmt.Sprintf("(%s <= (%s::jsonb ->> %s)::bigint) IS TRUE", checkpoint, history, job)
}

// standing selects the rows of "last" that no row from an earlier checkpoint outranks. Only this
// sink's own rows count: a new run replaces another's. Rows with no time leave their partition in order.
func (t *table) standing() string {
	return fmt.Sprintf(`
		SELECT *, NOT %s AS is_new FROM (SELECT *, %s AS key FROM last) incoming
		WHERE NOT EXISTS (SELECT FROM %s k WHERE k.target = $2 AND k.key = incoming.key AND k.operator = $5 AND %s
			AND (k.event_time > t OR k.event_time IS NOT DISTINCT FROM t AND (k.partition > p OR k.partition = p AND t IS NOT NULL AND k.rank > incoming.rank)))`,
		t.isPresent(nil, 1), t.digest(field), t.inSchema(keysTable), covered("k.job", "k.checkpoint", "$6"))
}

// isPresent is the condition that the table has the incoming row's key. It tries each
// pattern of nulls apart, since no index serves a comparison that takes nulls as equal.
func (t *table) isPresent(matches []string, patterns int) string {
	if len(matches) == len(t.Key) {
		return fmt.Sprintf("EXISTS (SELECT FROM %s stored WHERE %s)", t.target(), strings.Join(matches, " AND "))
	}
	position := t.Key[len(matches)]
	stored, incoming := t.stored(position), "incoming."+field(position)
	with := func(match string, patterns int) string {
		return t.isPresent(append(slices.Clip(matches), match), patterns)
	}
	switch {
	case !t.nullKeys || t.columns[position].NotNull:
		return with(stored+" = "+incoming, patterns)
	case patterns >= mostNullPatterns:
		return with(stored+" IS NOT DISTINCT FROM "+incoming, patterns)
	}
	return fmt.Sprintf("CASE WHEN %s IS NULL THEN %s ELSE %s END", incoming, with(stored+" IS NULL", 2*patterns), with(stored+" = "+incoming, 2*patterns))
}

// noteKeys records the rows of "final". The first write is the first in this job's history.
func (t *table) noteKeys() string {
	continues := "NOT excluded.inserted AND " + covered("k.first_job", "k.first_checkpoint", "$6")
	return fmt.Sprintf(`
		INSERT INTO %s AS k (target, key, inserted, first_job, first_checkpoint, job, checkpoint, operator, event_time, partition, rank)
		SELECT $2::text, key, is_new, $3::text, $4::bigint, $3, $4, $5::text, t, p, rank FROM final WHERE NOT retracted
		ON CONFLICT (target, key) DO UPDATE SET inserted = k.inserted OR excluded.inserted,
			first_job = CASE WHEN %[2]s THEN k.first_job ELSE excluded.job END,
			first_checkpoint = CASE WHEN %[2]s THEN k.first_checkpoint ELSE excluded.checkpoint END,
			job = excluded.job, checkpoint = excluded.checkpoint, operator = excluded.operator,
			event_time = excluded.event_time, partition = excluded.partition, rank = excluded.rank, written_at = now()`,
		t.inSchema(keysTable), continues)
}

// forgetKeys removes the entries of the rows that "final" retracts.
func (t *table) forgetKeys() string {
	return fmt.Sprintf("DELETE FROM %s k USING final WHERE final.retracted AND k.target = $2 AND k.key = final.key", t.inSchema(keysTable))
}
