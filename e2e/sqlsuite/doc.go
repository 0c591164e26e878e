// Package sqlsuite holds tidemark to the rows that Apache Flink 2.1 gave for the same queries.
//
// In testdata/queries, a line "-- NAME" starts a case, whose last statement is its query. The tables that it names
// come from testdata/tables.sql. Flink wrote testdata/expected/NAME.jsonl, as JSON through its filesystem connector.
// Where Flink takes the result for one that changes, NAME.table.jsonl has its final rows.
//
// Flink loses rows from windows that have an offset, or a zone that acts as one, whenever the watermark moves between
// their ends. So those cases keep its watermark still, with pipeline.auto-watermark-interval.
package sqlsuite
