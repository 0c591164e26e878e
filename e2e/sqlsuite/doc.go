// Package sqlsuite holds tidemark to the rows that Apache Flink 2.1 gave for the same queries.
//
// In testdata/queries, a line "-- NAME" starts a case, whose last statement is its query. The tables that it names
// come from testdata/tables.sql. Flink wrote testdata/expected/NAME.jsonl, as JSON through its filesystem connector.
package sqlsuite
