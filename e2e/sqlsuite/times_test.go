package sqlsuite

import (
	"strings"
	"testing"

	"github.com/tidemark/tidemark"
)

const oneTime = " FROM (VALUES (TIMESTAMP '2024-01-31 23:30:00.000', 3)) v(t, n)"

// Flink refuses each of these, or gives what it does not mean.
func TestTimesMeanWhatTheySay(t *testing.T) {
	conditions := []string{
		"t + INTERVAL '2' WEEK = TIMESTAMP '2024-02-14 23:30:00'",
		"t + INTERVAL '2' QUARTER = TIMESTAMP '2024-07-31 23:30:00'",
		"t + INTERVAL '100' DAY + INTERVAL '1.5' MILLISECOND = TIMESTAMP '2024-05-10 23:30:00.0015'",
		"t + INTERVAL '1' HOUR * 1.5 + INTERVAL '1' MINUTE / n = TIMESTAMP '2024-02-01 01:00:20'",
		"t + INTERVAL (n - 1) DAY = TIMESTAMP '2024-02-02 23:30:00'",
		"TIMESTAMPDIFF(MILLISECOND, t, t + INTERVAL '1.25' SECOND) = 1250",
		"TIMESTAMPDIFF(MINUTE, TIME '23:00:00', CAST(t AS TIME)) = 30",
		"CEIL(CAST(t AS TIME) TO HOUR) = TIME '00:00:00'",
		"DATE_FORMAT(TO_TIMESTAMP_LTZ(n, 0), 'HH:mm XXX VV') = '08:00 +08:00 GMT+08:00'",
	}
	script := "SET 'table.local-time-zone' = 'UTC+8';\nSELECT "
	for _, condition := range conditions {
		script += "CASE WHEN " + condition + " THEN 'holds' ELSE '" + strings.ReplaceAll(condition, "'", "") + "' END, "
	}
	_, printed, err := run(t, script+"(n - 1) days"+oneTime, tidemark.RunOptions{})
	if err != nil || strings.Count(printed, "holds") != len(conditions) {
		t.Errorf("got %v, and these do not hold:\n%s", err, printed)
	}
}

func TestFaultsOfTimeAreNamed(t *testing.T) {
	for expression, want := range map[string]string{
		"DATE '2023-02-29'":                         "'2023-02-29' is not a DATE that exists",
		"TIME '24:00:00'":                           "is not a TIME that exists",
		"TIMESTAMP '2024-01-31T10:00:00'":           "write it as in TIMESTAMP '2026-01-31 23:59:00.000'",
		"TIMESTAMP '2024-01-31 10:00:00.0000001'":   "finer than a microsecond is not supported",
		"t + INTERVAL '0.0000001' SECOND":           "finer than a microsecond is not supported",
		"t + INTERVAL '1.5' HOUR":                   "with a fraction only for seconds",
		"t + INTERVAL '1:30' DAY TO MINUTE":         "INTERVAL '2 06:06' DAY TO MINUTE",
		"t + INTERVAL '1-12' YEAR TO MONTH":         "MONTH of '1-12' must be under 12",
		"t + INTERVAL '1 2' WEEK TO DAY":            "no interval of WEEK TO DAY",
		"t + INTERVAL '999999999999' DAY":           "too long to hold",
		"t + n":                                     "+ cannot take TIMESTAMP(3) and INT",
		"t - t":                                     "TIMESTAMPDIFF",
		"(n - 1) DAY":                               "is not an INTERVAL DAY TO SECOND",
		"YEAR(n)":                                   "YEAR cannot take a value of type INT",
		"EXTRACT(YEAR FROM TIME '10:00:00')":        "has no YEAR",
		"EXTRACT(DAY FROM INTERVAL '1' MONTH)":      "has no DAY",
		"FLOOR(t TO DOW)":                           "the unit DOW is not supported",
		"DATE_FORMAT(t, 'yyyy-MM-ddTHH')":           "has the letter T",
		"DATE_FORMAT(t, 'HH Z')":                    "a TIMESTAMP has none",
		"TO_TIMESTAMP_LTZ(n, 6)":                    "0 for seconds or 3 for milliseconds",
		"CONVERT_TZ('', 'UTC', 'Mars/Olympus')":     `"Mars/Olympus" is not a time zone`,
		"TIMESTAMPDIFF(DAY, t, TIME '10:00:00')":    "TIMESTAMPDIFF cannot take",
		"(t, n) OVERLAPS (t, INTERVAL '1' DAY)":     "OVERLAPS cannot take",
		"TIMESTAMPADD(YEAR, n * 3000, t)":           "outside the years 1 to 9999",
		"TIMESTAMPDIFF(SECOND, DATE '1900-1-1', t)": "INT",
	} {
		if _, _, err := run(t, "SELECT "+expression+oneTime, tidemark.RunOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", expression, err, want)
		}
	}
}
