package sqlsuite

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// relation is a query with a text {k}, a number {n} and a time {ts}.
type relation struct {
	from, k, n, ts string
	// timed is set if ts is a time attribute.
	timed bool
}

// fill puts the relation's names into a query.
func (r relation) fill(query string) string {
	return strings.NewReplacer("{from}", r.from, "{k}", r.k, "{n}", r.n, "{ts}", r.ts).Replace(query)
}

// fillRight is fill for the right side of a join.
func (r relation) fillRight(query string) string {
	return r.fill(strings.NewReplacer("{from2}", "{from}", "{k2}", "{k}", "{n2}", "{n}", "{ts2}", "{ts}").Replace(query))
}

// oddNames clash with those that operators and expressions have, or need quoting.
var oddNames = []string{
	"k", "n", "ts", "rank", "key", "value", "left", "right", "ingestion", "A", "B", "a.b", `it"s`, `back\slash`, "count()", "item", "index",
	"right_k", "nil", "_1", "map", "é ü", "duration", "found", "matched", "present", "k_2", "*", "a, b",
}

// step makes a query of three columns from one relation, or from two. No result depends on how ties are broken.
type step struct {
	query                string
	needsTime, keepsTime bool
}

const (
	bounds     = "window_start, window_end"
	sameWindow = "a.window_start = b.window_start AND a.window_end = b.window_end"
	sameKey    = "a.{k} = b.{k2}"
	nearInTime = "b.{ts2} BETWEEN a.{ts} {lower} AND a.{ts} {upper}"
)

var steps = []step{
	{"SELECT {k}, {n} + 1, {ts} FROM {from} WHERE {n} % 3 <> 0", false, true},
	{"SELECT COALESCE(UPPER({k}), 'none'), 100 / ({n} % 4), {ts} FROM {from} WHERE {n} % 4 <> 0", false, true},
	{"SELECT 'one', {n}, {ts} FROM {from} WHERE {n} % 5 = 0", false, true},
	{"SELECT {k}, u.x, {ts} FROM {from} a CROSS JOIN UNNEST(ARRAY[{n}, 7]) AS u (x)", false, true},
	{"SELECT {k}, {n}, {ts} FROM {from} UNION ALL SELECT {k2}, {n2}, {ts2} FROM {from2}", true, true},
	{"SELECT {k}, {n}, {ts} FROM {from} UNION ALL SELECT 'x', 1, TIMESTAMP '2024-01-01 00:00:00.000'", false, false},
	{"SELECT {k}, {n}, CAST({ts} AS TIMESTAMP(3)) FROM {from}, (SELECT 1 FROM products LIMIT 2) b", false, false},
	{"SELECT DISTINCT {k}, {n} % 3, FLOOR({ts} TO MINUTE) FROM {from}", false, false},
	{"SELECT a.{k}, a.{n} + b.{n2}, CAST(b.{ts2} AS TIMESTAMP(3)) FROM {from} a JOIN {from2} b ON " + sameKey + " AND a.{n} = b.{n2}", false, false},
	{"SELECT {k}, {n}, window_time FROM {windows} WHERE {n} % 2 = 0", true, true},
	{"SELECT {k}, SUM({n}), window_time FROM {windows} GROUP BY " + bounds + ", window_time, {k}", true, true},
	{"SELECT MAX({k}), COUNT(*), window_time FROM {windows} WHERE {n} > 1 GROUP BY " + bounds + ", window_time", true, true},
	{"SELECT {k}, COUNT(DISTINCT {n}), window_end FROM {windows} GROUP BY " + bounds + ", ROLLUP ({k})", true, false},
	{"SELECT {k}, MAX({n}), window_time FROM {windows} WHERE {ts} < window_end - INTERVAL '9' SECOND GROUP BY " + bounds + ", window_time, {k}", true, true},
	{"SELECT {k}, SUM({n}), window_time FROM {sessions} GROUP BY " + bounds + ", window_time, {k}", true, true},
	{"SELECT 'all', SUM(u.x), window_end FROM {sessions} a CROSS JOIN UNNEST(ARRAY[1, 2]) AS u (x) GROUP BY " + bounds, true, false},
	{"SELECT {k}, {n}, window_time FROM {sessions}", true, true},
	{"SELECT {k}, MIN({n}), TUMBLE_ROWTIME({ts}, {length}) FROM {from} GROUP BY {k}, TUMBLE({ts}, {length})", true, true},
	{"SELECT {k}, {n} + place, window_time FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY " + bounds + " ORDER BY {n} DESC, {k}) AS place FROM {windows}) WHERE place <= 2", true, true},
	{"SELECT {k}, {n}, {ts} FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY {k}, {n} ORDER BY {ts}) AS place FROM {from}) WHERE place = 1", true, true},
	{"SELECT {k}, SUM({n}) OVER (PARTITION BY {k} ORDER BY {ts} RANGE BETWEEN {length} PRECEDING AND CURRENT ROW), {ts} FROM {from}", true, true},
	{"SELECT {k}, COUNT(*) OVER (ORDER BY {ts}), {ts} FROM {from}", true, true},
	{"SELECT {k}, rise, ended FROM {from} MATCH_RECOGNIZE (PARTITION BY {k} ORDER BY {ts}, {n} MEASURES B.{n} - A.{n} AS rise, MATCH_ROWTIME({ts}) AS ended " +
		"AFTER MATCH SKIP PAST LAST ROW PATTERN (A B) DEFINE B AS B.{n} >= A.{n})", true, true},
	{"SELECT a.{k}, a.{n} + b.{n2}, b.{ts2} FROM {from} a, {from2} b WHERE " + sameKey + " AND " + nearInTime, true, true},
	{"SELECT b.{k2}, a.{n}, a.{ts} FROM {from} a JOIN {from2} b ON " + sameKey + " WHERE " + nearInTime, true, true},
	{"SELECT a.{k}, COALESCE(b.{n2}, -1), a.{ts} FROM {from} a LEFT JOIN {from2} b ON " + sameKey + " AND a.{n} > 1 AND " + nearInTime, true, true},
	{"SELECT a.{k}, b.{n2}, COALESCE(a.{ts}, b.{ts2}) FROM {from} a FULL JOIN {from2} b ON " + sameKey + " AND b.{n2} > 1 AND " + nearInTime, true, false},
	{"SELECT a.{k}, b.{n2}, a.window_time FROM (SELECT * FROM {tumbling}) a {kind} JOIN (SELECT * FROM {tumbling2}) b ON " + sameKey + " AND a.{n} % 4 = b.{n2} % 4 AND " + sameWindow, true, true},
	{"SELECT MIN(a.{k}), SUM(b.{n2}), a.window_time FROM (SELECT * FROM {tumbling}) a {kind} JOIN (SELECT * FROM {tumbling2}) b ON a.{n} = b.{n2} AND " + sameWindow +
		" GROUP BY a.window_start, a.window_end, a.window_time", true, true},
	{"SELECT MIN({k}), SUM({n}), window_time FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY " + bounds + " ORDER BY {n}, {k}) AS place FROM {windows}) WHERE place < 4 GROUP BY " + bounds + ", window_time", true, true},
	{"SELECT x, SUM(y), window_time FROM (SELECT {k} AS x, {n} AS y, " + bounds + ", window_time FROM {tumbling} UNION ALL SELECT 'all', COUNT(*), " + bounds + ", window_time FROM {tumbling2} GROUP BY " +
		bounds + ", window_time) GROUP BY x, " + bounds + ", window_time", true, true},
	{"SELECT {k}, {n}, window_time FROM (SELECT * FROM {tumbling}) a WHERE {not} EXISTS (SELECT * FROM (SELECT * FROM {tumbling2}) b WHERE a.{n} = b.{n2} AND " + sameWindow + ")", true, true},
	{"SELECT a.{k}, a.{n} + COALESCE(b.price, 0), a.{ts} FROM {from} a {kind} JOIN latest FOR SYSTEM_TIME AS OF a.{ts} AS b ON b.symbol = CASE WHEN a.{n} % 2 = 0 THEN 'AAA' ELSE 'BBB' END", true, true},
}

const latestTicks = "CREATE VIEW latest AS SELECT symbol, price, {ts} FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY symbol ORDER BY {ts} DESC) AS place FROM ticks) WHERE place = 1;\n"

// generator composes steps. Its relations are views, which later ones may share.
type generator struct {
	*rand.Rand
	views     string
	relations []relation
}

// inZone makes the tables' times instants, whose windows follow a zone's clocks.
func inZone() string {
	script := "SET 'table.local-time-zone' = 'Europe/Berlin';\n"
	for _, table := range []string{"orders", "payments", "ticks"} {
		script += fmt.Sprintf("ALTER TABLE %s ADD instant AS CAST(ts AS TIMESTAMP_LTZ(3));\nALTER TABLE %[1]s MODIFY WATERMARK FOR instant AS instant - INTERVAL '5' SECOND;\n", table)
	}
	return script
}

func newGenerator(seed uint64) *generator {
	views, ts := "", "ts"
	if seed%3 == 2 {
		views, ts = inZone(), "instant"
	}
	return &generator{Rand: rand.New(rand.NewPCG(seed, 0)), views: views + relation{ts: ts}.fill(latestTicks), relations: []relation{
		{"orders", "customer", "qty", ts, true}, {"orders", "currency", "order_id", ts, true},
		{"payments", "kind", "payment_id", ts, true}, {"ticks", "symbol", "price", ts, true},
	}}
}

func (g *generator) oneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

// grow applies a step to a relation, and perhaps to any other.
func (g *generator) grow(input relation) relation {
	s := steps[g.IntN(len(steps))]
	for s.needsTime && !input.timed {
		s = steps[g.IntN(len(steps))]
	}
	others := slices.DeleteFunc(slices.Clone(g.relations), func(r relation) bool { return !r.timed })
	length := "INTERVAL '" + g.oneOf("20", "40", "60") + "' SECOND"
	table, table2 := "(TABLE {from}, DESCRIPTOR({ts}), ", "(TABLE {from2}, DESCRIPTOR({ts2}), "
	query := strings.NewReplacer(
		"{windows}", g.oneOf("TUMBLE"+table+length+")", "HOP"+table+length+", INTERVAL '2' MINUTE)", "CUMULATE"+table+length+", INTERVAL '2' MINUTE)"),
		"{sessions}", "SESSION(TABLE {from} PARTITION BY {k}, DESCRIPTOR({ts}), INTERVAL '25' SECOND)",
		"{tumbling}", "TUMBLE"+table+length+")", "{tumbling2}", "TUMBLE"+table2+length+")", "{length}", length,
		"{lower}", g.oneOf("", "- INTERVAL '7' SECOND", "+ INTERVAL '2' SECOND"), "{upper}", g.oneOf("+ INTERVAL '3' SECOND", "+ INTERVAL '11' SECOND"),
		"{kind}", g.oneOf("INNER", "LEFT"), "{not}", g.oneOf("", "NOT"),
	).Replace(s.query)
	query = others[g.IntN(len(others))].fillRight(input.fill(query))
	name := func(i int) string { return "`" + oddNames[i] + "`" }
	order := g.Perm(len(oddNames))
	result := relation{fmt.Sprint("v", len(g.relations)), name(order[0]), name(order[1]), name(order[2]), input.timed && s.keepsTime}
	g.views += result.fill("CREATE VIEW {from} ({k}, {n}, {ts}) AS ") + query + ";\n"
	g.relations = append(g.relations, result)
	return result
}

// query is two to four steps deep.
func (g *generator) query() string {
	r := g.relations[g.IntN(4)]
	for range 2 + g.IntN(3) {
		r = g.grow(r)
	}
	return r.fill("SELECT {k} AS k, {n} AS n, {ts} AS ts FROM {from}")
}
