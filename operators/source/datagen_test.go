package source

import (
	"slices"
	"testing"

	"github.com/tidemark/tidemark/operator"
)

func TestDatagenGivesTheSameRowsFromAnyPosition(t *testing.T) {
	s := &datagenSettings{Partitions: 1, Columns: operator.Named[madeColumn]{
		{Name: "id", Value: madeColumn{Type: "DECIMAL(3, 1)", Start: new(int64(-3)), End: new(int64(26))}},
		{Name: "wide", Value: madeColumn{Type: "DECIMAL(38, 2)", Min: "-5", Max: "5", NullRate: 0.3}},
		{Name: "parts", Value: madeColumn{Type: "ROW<m MAP<BOOLEAN, FLOAT>, s MULTISET<BOOLEAN>, a ARRAY<BINARY(2)>, n BIGINT>"}},
	}}
	planned := plan(t, s, "")
	chunk := read(t, open(t, planned, operator.OpenRequest{Partition: "generator-0", Instance: operator.Instance{BatchRows: 99}}))
	must(t, planned.Outputs[0].Check(chunk.Rows))
	whole, wide, nulls := rowsOf(planned, chunk), &chunk.Rows.Columns[1], 0
	for row := range chunk.Rows.Len {
		if value := wide.Decimal(row).Float64(); wide.IsNull(row) {
			nulls++
		} else if value < -5 || value > 5 {
			t.Errorf("%v is out of bounds", value)
		}
	}
	if len(whole) != 30 || !chunk.Ended || nulls == 0 || nulls > 20 {
		t.Fatalf("%d rows with %d nulls", len(whole), nulls)
	}
	wantList(t, readByTheRow(t, planned, "generator-0"), whole...)
	s.Partitions = 2
	shared := slices.Concat(readByTheRow(t, plan(t, s, ""), "generator-0"), readByTheRow(t, plan(t, s, ""), "generator-1"))
	wantList(t, slices.Sorted(slices.Values(shared)), slices.Sorted(slices.Values(whole))...)
}

func TestDatagenRefusesWhatItCannotMake(t *testing.T) {
	for want, column := range map[string]madeColumn{
		"does not fit the type TINYINT": {Type: "TINYINT", Start: new(int64(1)), End: new(int64(128))},
		"no sequence of DATE":           {Type: "DATE", Start: new(int64(1)), End: new(int64(2))},
		"does not apply to a random":    {Type: "STRING", Min: "1"},
		"above the greatest":            {Type: "INT", Min: "2", Max: "1"},
		"is 0 for a type that is NOT":   {Type: "INT NOT NULL", NullRate: 0.5},
		"use 0 to 4":                    {Type: "VARCHAR(4)", Length: new(5)},
		"a row would take over":         {Type: "ARRAY<ARRAY<STRING>>", Length: new(1 << 20)},
	} {
		_, err := (&datagenSettings{Partitions: 1, Columns: operator.Named[madeColumn]{{Name: "c", Value: column}}}).Plan(nil)
		wantError(t, err, want)
	}
}
