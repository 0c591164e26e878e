package postgres

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
)

// streamOf has the column v, of a type, and the int n.
func streamOf(t *testing.T, text string) operator.Stream {
	parsed, err := batch.ParseType(text)
	must(t, err)
	return operator.Stream{Schema: batch.Schema{{Name: "v", Type: parsed}, {Name: "n", Type: batch.Int}}}
}

func TestTheTypesOfACreatedTable(t *testing.T) {
	db := newDatabase(t)
	for i, c := range []struct{ own, value, want string }{
		{"decimal(38,2)", "-123456789012345678901234567890123456.70", `("numeric(38,2)",-123456789012345678901234567890123456.70)`},
		{"date", `"0001-01-01"`, "(date,0001-01-01)"},
		{"bytes", `"AP8="`, `(bytea,"\\x00ff")`},
		{"list<bytes>", `["AP8=", null, ""]`, `(bytea[],"{""\\\\x00ff"",NULL,""\\\\x""}")`},
		{"list<decimal(3,1)>", `[1, null]`, `("numeric(3,1)[]","{1.0,NULL}")`},
		{"list<date>", `[]`, "(date[],{})"},
		{"list<list<int>>", `[[1], [], null]`, `(jsonb,"[[1], [], null]")`},
		{"map<int, decimal(30,2)>", `{"1": 1234567890123456789012345678.10}`, `(jsonb,"{""1"": 1234567890123456789012345678.10}")`},
		{"struct<b: bytes>", `{"b": "AP8="}`, `(jsonb,"{""b"": ""AP8=""}")`},
		{"struct<b: bytes>", `null`, `(jsonb,)`},
	} {
		table := fmt.Sprint("t", i)
		db.start(table, settings{Table: table}, streamOf(t, c.own)).write("[" + c.value + ", 1]")
		db.holds(fmt.Sprintf("SELECT format_type(atttypid, atttypmod), v FROM %s, pg_attribute WHERE attrelid = '%[1]s'::regclass AND attname = 'v'", table), c.want)
	}
}

func TestAnExistingColumnHoldsAValueExactlyOrRefusesIt(t *testing.T) {
	db := newDatabase(t)
	db.exec("CREATE DOMAIN price AS numeric(4,1)")
	for i, c := range []struct{ own, theirs, good, stored, bad, fault string }{
		{"decimal(9,3)", "numeric", "1.5", "1.500", "", ""},
		{"decimal(9,3)", "numeric(4,1)", "-999.9", "-999.9", "0.25", "0.250, which its type numeric(4,1) would round"},
		{"decimal(9,3)", "price", "0", "0.0", "1000", "too large"},
		{"decimal(9,4)", "numeric(2,3)", "0.099", "0.099", "0.1", "too large"},
		{"decimal(30,2)", "bigint", "5", "5", "5.01", "would round"},
		{"decimal(9,2)", "smallint", "-10", "-10", "40000", "out of range"},
		{"int", "numeric(3,-2)", "1200", "1200", "1250", "would round"},
		{"list<decimal(9,2)>", "integer[]", "[1, null]", `"{1,NULL}"`, "[1, 1.5]", "would round"},
		{"list<decimal(9,2)>", "numeric(3,1)[]", "[1.5]", "{1.5}", "[null, 1.55]", "would round"},
		{"list<decimal(9,2)>", "json", "[1.5]", "[1.50]", "", ""},
		{"list<bytes>", "jsonb", `["AP8="]`, `"[""AP8=""]"`, "", ""},
		{"date", "timestamp", `"2026-03-01"`, `"2026-03-01 00:00:00"`, "", ""},
		{"list<struct<a: list<string>>>", "jsonb[]", `[{}, null]`, `"{""{\\""a\\"": null}"",NULL}"`, `[{"a": ["\u0000"]}]`, "NUL"},
		{"map<string, int>", "json", "{}", "{}", `{"a\u0000": 1}`, "NUL"},
	} {
		table := fmt.Sprint("t", i)
		db.exec(fmt.Sprintf("CREATE TABLE %s (v %s, n int)", table, c.theirs))
		r := db.start(table, settings{Table: table}, streamOf(t, c.own))
		if r.write("[" + c.good + ", 1]"); c.bad != "" {
			fails(t, r.tryPrepare("["+c.bad+", 2]"), c.fault)
		}
		db.holds("SELECT v FROM "+table, "("+c.stored+")")
	}
}

func TestColumnsThatWouldChangeAValueDoNotFit(t *testing.T) {
	db := newDatabase(t)
	for own, theirs := range map[string]string{
		"decimal(9,2)": "double precision", "date": "timestamptz", "bytes": "text", "list<list<int>>": "jsonb[]", "map<int, int>": "jsonb[]", "list<date>": "date",
	} {
		db.exec("DROP TABLE IF EXISTS results; CREATE TABLE results (n int, v " + theirs + ")")
		fails(t, claim(db.plan(settings{}, streamOf(t, own)), operator.ClaimRequest{DryRun: true}), `its column "v" is`, "where the rows need")
	}
	_, err := (&settings{URL: db.url, Table: "t"}).Plan(&operator.Planner{Inputs: []operator.Stream{streamOf(t, `list<struct<"\x00": int>>`)}})
	fails(t, err, `a field of the column "v"`)
}

// asJSON has the server write a value as the JSON format does.
func asJSON(value string, t batch.Type) string {
	switch {
	case t == batch.Bytes:
		value = fmt.Sprintf("encode(%s, 'base64')", value)
	case t == batch.Timestamp:
		value = fmt.Sprintf("(to_jsonb(%s AT TIME ZONE 'UTC') #>> '{}') || 'Z'", value)
	case t.IsList() && !t.Item().IsNested():
		value = fmt.Sprintf("CASE WHEN %[1]s IS NOT NULL THEN ARRAY(SELECT %s FROM unnest(%[1]s) item) END", value, asJSON("item", t.Item()))
	}
	return "to_jsonb(" + value + ")"
}

func sameJSON(t *testing.T, got, want []byte) {
	t.Helper()
	decode := func(text []byte) (value any) {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		must(t, decoder.Decode(&value))
		return value
	}
	if diff := cmp.Diff(decode(want), decode(got), cmp.Comparer(func(a, b json.Number) bool {
		x, _ := new(big.Rat).SetString(a.String())
		y, _ := new(big.Rat).SetString(b.String())
		return x.Cmp(y) == 0
	})); diff != "" {
		t.Error(diff)
	}
}

func TestRandomValuesAreStoredAndServeAsKeys(t *testing.T) {
	db := newDatabase(t)
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 13))
		schema := append(harness.RandomSchema(random, 4, int(seed%4)), batch.Field{Name: "n", Type: batch.Int})
		rows, s := harness.RandomRows(random, schema, 40), settings{Table: fmt.Sprint("t", seed), Key: []string{"c0"}}
		// Each row is earlier than the one before, so the first with each key stays.
		rows.Columns[4] = batch.Column{Type: batch.Int}
		first := map[string]int32{}
		var standing []int32
		for row := range int32(rows.Len) {
			rows.Columns[4].AppendInt(int64(row))
			rows.Times = append(rows.Times, int64(-row))
			key := string(rows.Columns[0].AppendSortable(nil, int(row)))
			if _, seen := first[key]; !seen {
				first[key], standing = row, append(standing, row)
			}
		}
		stream := operator.Stream{Schema: schema, Timed: true}
		r := db.start(s.Table, s, stream)
		for _, half := range []*batch.Batch{rows.Slice(0, 20), rows.Slice(20, 40)} {
			must(t, r.Operator.Process(0, half))
			r.Restore(r.prepare())
		}
		var pairs []string
		for _, field := range schema {
			pairs = append(pairs, "'"+field.Name+"'", asJSON(field.Name, field.Type))
		}
		found, _ := db.connection.Query(t.Context(), fmt.Sprintf("SELECT jsonb_build_object(%s)::text FROM %s ORDER BY n", list(pairs), s.Table))
		got, err := pgx.CollectRows(found, pgx.RowTo[string])
		must(t, err)
		sameJSON(t, []byte("["+list(got)+"]"), []byte("["+list(harness.Lines(schema, rows.Take(standing)))+"]"))
		must(t, claim(db.plan(s, stream), overwrite))
		db.holds("TABLE " + s.Table)
	}
}

func TestAKeyIsKnownWhateverTheSessionsSettings(t *testing.T) {
	for own, value := range map[string]string{"bytes": `"AP8="`, "list<bytes>": `["AP8="]`, "list<timestamp>": "[1, null]", "date": `"2026-03-01"`} {
		db, s, stream := newDatabase(t), settings{Key: []string{"v"}}, streamOf(t, own)
		role := db.asRole()
		db.exec("ALTER ROLE " + role + " SET bytea_output = escape; ALTER ROLE " + role + " SET TimeZone = 'Asia/Tokyo'")
		stream.Timed = true
		r := db.start("job", s, stream)
		saved := r.upsert(placed{"[" + value + ", 1]", 9, "p", 1})
		must(t, r.commit())
		db.exec("ALTER ROLE " + role + " RESET ALL")
		r.Restore(saved)
		r.Restore(r.upsert(placed{"[" + value + ", 2]", 1, "p", 2}))
		db.holds("SELECT n FROM results", "(1)")
	}
}

func TestALayoutIsStoredWithItsTypesAsText(t *testing.T) {
	l := layout{Schema: "s", Table: "t", Columns: streamOf(t, "map<date, list<decimal(20,2)>>").Schema, Key: []int{1}, Positioned: true}
	const stored = `{"Version":2,"Schema":"s","Table":"t","Key":[1],"Windowed":false,"Revised":false,"Positioned":true,"Timed":false,
		"Columns":[{"Name":"v","Type":"map<date, list<decimal(20,2)>>"},{"Name":"n","Type":"int"}]}`
	encoded, err := l.encode()
	must(t, err)
	sameJSON(t, encoded, []byte(stored))
	decoded, err := decodeLayout([]byte(stored))
	if must(t, err); !cmp.Equal(decoded, l) {
		t.Errorf("got %+v", decoded)
	}
	_, err = decodeLayout([]byte(`{"Version":3}`))
	fails(t, err, "later format")
}
