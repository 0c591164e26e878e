package expression_test

import (
	"slices"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/runtime/harness"
)

// The SQL suite has what agrees with Flink. Here is what does not, or is an error.

var timeInputs = batch.Schema{{Name: "n", Type: batch.Int}, {Name: "s", Type: batch.String}}

func TestTimesBefore1970HaveTheirOwnParts(t *testing.T) {
	check(t, timeInputs, harness.Rows(timeInputs, `[-1, "1969-11-30 23:20:30.25"]`), map[string]string{
		`DAYOFMONTH(TO_TIMESTAMP(s))`:                    "30",
		`HOUR(TO_TIMESTAMP(s))`:                          "23",
		`EXTRACT("MILLISECOND", TO_TIMESTAMP(s))`:        "250",
		`FLOOR(TO_TIMESTAMP(s), "MONTH")`:                `"1969-11-01T00:00:00Z"`,
		`YEAR(TO_TIMESTAMP_LTZ(n))`:                      "1969",
		`SECOND(TO_TIMESTAMP_LTZ(n), "America/Caracas")`: "59",
	})
}

func TestAnInstantRoundsToTheStartOfItsDayThoughTheClocksChange(t *testing.T) {
	// Noon on the days when New York's clocks went forward, and when São Paulo's skipped midnight.
	check(t, timeInputs, harness.Rows(timeInputs, `[1710086400, ""]`, `[1541340000, ""]`), map[string]string{
		`FLOOR(unix_s(n), "DAY", "America/New_York")`:  `"2024-03-10T05:00:00Z" "2018-11-04T04:00:00Z"`,
		`FLOOR(unix_s(n), "YEAR", "America/New_York")`: `"2024-01-01T05:00:00Z" "2018-01-01T05:00:00Z"`,
		`FLOOR(unix_s(n), "DAY", "America/Sao_Paulo")`: `"2024-03-10T03:00:00Z" "2018-11-04T03:00:00Z"`,
	})
}

func TestATimeOutOfRangeFailsItsRow(t *testing.T) {
	check(t, timeInputs, harness.Rows(timeInputs, `[253402300799, "9999-12-31"]`, `[9223372036854775807, "0001-01-01"]`, `[null, null]`), map[string]string{
		`TO_TIMESTAMP_LTZ(n, 0)`:                                  `"9999-12-31T23:59:59Z" ! null`,
		`TO_TIMESTAMP_LTZ(float(n), 0)`:                           `"9999-12-31T23:59:59Z" ! null`,
		`TO_TIMESTAMP_LTZ(1, n)`:                                  `! ! null`,
		`FROM_UNIXTIME(n)`:                                        `"9999-12-31 23:59:59" ! null`,
		`TIMESTAMPADD("DAY", 1, TO_DATE(s))`:                      `! "0001-01-02" null`,
		`TIMESTAMPADD("MONTH", -1, TO_DATE(s))`:                   `"9999-11-30" ! null`,
		`TIMESTAMPADD("YEAR", n, TO_TIMESTAMP(s))`:                `! ! null`,
		`TIMESTAMPADD("WEEK", n, TO_TIMESTAMP(s))`:                `! ! null`,
		`TIMESTAMPDIFF("NANOSECOND", unix_s(0), TO_TIMESTAMP(s))`: `! ! null`,
		`CEIL(TO_DATE(s), "YEAR")`:                                `! "0001-01-01" null`,
	})
}

func TestTextThatIsNoTimeGivesNoNumber(t *testing.T) {
	check(t, timeInputs, harness.Rows(timeInputs, `[0, "junk"]`, `[0, "0000-00-00 00:00:00"]`, `[0, "1970-01-02 00:00:00 IST"]`), map[string]string{
		`UNIX_TIMESTAMP(s)`:                                          "null null 86400",
		`UNIX_TIMESTAMP(s, "yyyy-MM-dd HH:mm:ss z")`:                 "null null !",
		`UNIX_TIMESTAMP(s, "yyyy-MM-dd HH:mm:ss z", "Asia/Kolkata")`: "null null 66600",
		`TO_DATE(s, "yyyy-MM-dd")`:                                   `null null "1970-01-02"`,
		`TO_TIMESTAMP_LTZ(s)`:                                        "! ! !",
	})
}

func TestAZoneIsNeverTakenForUTC(t *testing.T) {
	check(t, timeInputs, harness.Rows(timeInputs, `[0, "+08:00"]`, `[0, "UTC-1"]`, `[0, "asia/tokyo"]`), map[string]string{
		`CONVERT_TZ("2024-01-01 12:00:00", "UTC", s)`: `"2024-01-01 20:00:00" "2024-01-01 11:00:00" !`,
	})
}

func TestEachRowIsFormattedAsIfItWereAlone(t *testing.T) {
	// The last two are an hour apart, when New York's clocks showed 01:30 twice.
	rows := harness.Rows(timeInputs, `[-1, "d"]`, `[0, "d"]`, `[null, "d"]`, `[1, "H"]`, `[999, "d"]`, `[1000, "d"]`, `[60000, "d"]`, `[1730611800000, "H"]`, `[1730615400000, "H"]`)
	check(t, timeInputs, rows, map[string]string{
		`DATE_FORMAT(unix_ms(n), "d")`:                       `"31" "1" null "1" "1" "1" "1" "3" "3"`,
		`DATE_FORMAT(unix_ms(n), s)`:                         `"31" "1" null "0" "1" "1" "1" "5" "6"`,
		`DATE_FORMAT(unix_ms(n), "m")`:                       `"59" "0" null "0" "0" "0" "1" "30" "30"`,
		`DATE_FORMAT(unix_ms(n), "[s]")`:                     `"59" "0" null "0" "0" "1" "0" "0" "0"`,
		`DATE_FORMAT(unix_ms(n), "S")`:                       `"9" "0" null "0" "9" "0" "0" "0" "0"`,
		`DATE_FORMAT(unix_ms(n), "H x", "America/New_York")`: `"18 -05" "19 -05" null "19 -05" "19 -05" "19 -05" "19 -05" "1 -04" "1 -05"`,
	})
}

func TestTheClockGivesEveryRowThePresent(t *testing.T) {
	rows := harness.Rows(timeInputs, `[0, ""]`, `[1, ""]`, `[2, ""]`)
	for _, call := range []string{"NOW()", "PROCTIME()", "CURRENT_TIMESTAMP()", "CURRENT_ROW_TIMESTAMP()", `LOCALTIMESTAMP("GMT+01:00") - duration("1h")`} {
		program := compile(t, call, timeInputs)
		before := time.Now().UnixMilli() * 1000
		column, _ := program.Eval(rows)
		if len(column.Ints) != rows.Len || slices.Min(column.Ints) < before || slices.Max(column.Ints) > time.Now().UnixMicro() {
			t.Errorf("%s gives %v just after %d", call, column.Ints, before)
		}
	}
}

var commonTimeCalls = []string{
	`TO_TIMESTAMP_LTZ(n, 3)`, `HOUR(TO_TIMESTAMP_LTZ(n))`, `HOUR(TO_TIMESTAMP_LTZ(n), "Europe/Berlin")`, `FLOOR(TO_TIMESTAMP_LTZ(n), "DAY", "Europe/Berlin")`,
	`DATE_FORMAT(TO_TIMESTAMP_LTZ(n), "yyyy-MM-dd")`, `DATE_FORMAT(TO_TIMESTAMP_LTZ(n), "yyyy-MM-dd HH:mm:ss.SSS", "Europe/Berlin")`,
	`TO_TIMESTAMP(s)`, `TO_TIMESTAMP(s, "yyyy-MM-dd HH:mm:ss[.SSS]")`, `UNIX_TIMESTAMP(s, "yyyy-MM-dd HH:mm:ss", "Europe/Berlin")`, `CONVERT_TZ(s, "UTC", "Europe/Berlin")`,
}

func manyTimes() *batch.Batch {
	return harness.Rows(timeInputs, slices.Repeat([]string{`[1719835200123, "2024-07-01 12:00:00.123"]`}, 1024)...)
}

func TestCommonTimeCallsAllocateNothingForEachRow(t *testing.T) {
	rows := manyTimes()
	for _, call := range commonTimeCalls {
		program := compile(t, call, timeInputs)
		if count := testing.AllocsPerRun(2, func() { program.Eval(rows) }); count > 50 {
			t.Errorf("%s allocates %.0f times for %d rows", call, count, rows.Len)
		}
	}
}

func BenchmarkCommonTimeCalls(b *testing.B) {
	rows := manyTimes()
	for _, call := range commonTimeCalls {
		program := compile(b, call, timeInputs)
		b.Run(call, func(b *testing.B) {
			for b.Loop() {
				program.Eval(rows)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows.Len), "ns/row")
		})
	}
}
