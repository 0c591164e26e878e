package sqlsuite

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark"
)

var oneWriter = tidemark.RunOptions{JobOptions: tidemark.JobOptions{Parallelism: 1}}

// withValues puts before some statements the view v, which has awkward values of each type.
func withValues(statements string) string {
	return string(must(os.ReadFile("testdata/writing/values.sql"))) + statements
}

// writtenIn gives each file under a line with its path, in which a part's name is just "part".
func writtenIn(folder string) string {
	var files []string
	root := os.DirFS(filepath.Join(folder, "out"))
	_ = fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error { // A script may write nothing.
		if err == nil && !entry.IsDir() {
			content := must(fs.ReadFile(root, name))
			if strings.HasPrefix(entry.Name(), "part-") {
				name = path.Join(path.Dir(name), "part")
			}
			files = append(files, "== "+name+"\n"+string(content))
		}
		return err
	})
	slices.Sort(files)
	return strings.Join(files, "")
}

func sameText(t *testing.T, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("line %d is\n%q, want\n%q", i+1, gotLines[i], wantLines[i])
		}
	}
	if got != want {
		t.Fatalf("got %d lines, want %d", len(gotLines), len(wantLines))
	}
}

// Each .flink file has what Flink 2.1 printed and wrote for the script of that name, laid out as writtenIn does.
func TestOutputIsFlinksByteForByte(t *testing.T) {
	for _, file := range must(filepath.Glob("testdata/writing/*.flink")) {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			folder, printed, err := run(t, withValues(string(must(os.ReadFile(strings.TrimSuffix(file, "flink")+"sql")))), oneWriter)
			if err != nil {
				t.Fatal(err)
			}
			sameText(t, printed+writtenIn(folder), string(must(os.ReadFile(file))))
		})
	}
}

func TestABareSelectPrintsJSON(t *testing.T) {
	t.Parallel()
	_, printed, err := run(t, withValues("SELECT f, m, t3, instant, clock FROM v WHERE n = 1"), oneWriter)
	if err != nil {
		t.Fatal(err)
	}
	sameText(t, printed, `{"f":1.1,"m":100.0000000000,"t3":"2024-03-01 13:05:00","instant":"2024-03-01 07:35:00Z","clock":"13:05:00"}`+"\n")
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	const (
		single = "n INT, yes BOOLEAN, f FLOAT, d DOUBLE, m DECIMAL(30, 10), whole DECIMAL(5, 0), s STRING, b BYTES, t3 TIMESTAMP(3), t6 TIMESTAMP(6), instant TIMESTAMP_LTZ(3), clock TIME, dated DATE"
		// An empty cell of CSV may be either null or empty, as may the name of a folder.
		rows = "SELECT n, yes, f, d, m, whole, s, b, t3, t6, instant, clock, dated FROM v WHERE n <> 3"
	)
	_, want, err := run(t, withValues(rows), oneWriter)
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string][2]string{
		"json":    {"", "'format' = 'json'"},
		"iso":     {"", "'format' = 'json', 'json.timestamp-format.standard' = 'ISO-8601'"},
		"csv":     {"", `'format' = 'csv', 'csv.null-literal' = 'n/a', 'csv.escape-character' = '\', 'csv.escape-formulas' = 'false'`},
		"int96":   {"", "'format' = 'parquet', 'parquet.compression' = 'GZIP'"},
		"int64":   {"", "'format' = 'parquet', 'parquet.write.int64.timestamp' = 'true'"},
		"folders": {"PARTITIONED BY (s, yes, f, m, t6, instant, clock, dated)", "'format' = 'json'"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			table := fmt.Sprintf("CREATE TABLE kept (%s) %s WITH ('connector' = 'filesystem', 'path' = 'file://%s', %s);\n", single, c[0], t.TempDir(), c[1])
			if _, _, err := run(t, withValues(table+"INSERT INTO kept "+rows), oneWriter); err != nil {
				t.Fatal(err)
			}
			_, got, err := run(t, table+"SELECT * FROM kept", oneWriter)
			if err != nil {
				t.Fatal(err)
			}
			sameText(t, sortedLines(got), sortedLines(want))
		})
	}
}

func sortedLines(text string) string { return strings.Join(slices.Sorted(strings.Lines(text)), "") }

func TestFormulasAreEscapedWithAWarning(t *testing.T) {
	t.Parallel()
	for option, want := range map[string]string{"true": `"'=1+1",-1` + "\n", "false": `"=1+1",-1` + "\n"} {
		folder := t.TempDir()
		status, err := tidemark.Run(t.Context(), tidemark.NewScript("formulas", fmt.Sprintf(`CREATE TABLE cells
			WITH ('connector' = 'filesystem', 'path' = '%s/out', 'format' = 'csv', 'csv.escape-formulas' = '%s') AS SELECT '=1+1' AS s, -1 AS n`, folder, option)), oneWriter)
		if warned := strings.Contains(fmt.Sprint(status.Warnings), "csv.escape-formulas"); err != nil || warned != (option == "true") {
			t.Errorf("with %s: got %v, and the warnings %q", option, err, status.Warnings)
		}
		sameText(t, writtenIn(folder), "== part\n"+want)
	}
}

func TestOwnSinksGetValuesThatNeedNoSQLTypes(t *testing.T) {
	t.Parallel()
	folder, printed, err := run(t, withValues(`
		CREATE TABLE shown WITH ('connector' = 'stdout-sink') AS SELECT f, clock, span_months, span_days, ARRAY[f] AS floats, MAP['at', clock] AS clocks FROM v WHERE n = 1;
		CREATE TABLE kept (yes BOOLEAN, clock TIME, m DECIMAL(30, 10)) PARTITIONED BY (yes) WITH ('connector' = 'file-sink', 'path' = 'out', 'flink.decimals' = 'trimmed');
		INSERT INTO kept SELECT yes, clock, m FROM v WHERE n = 1`), oneWriter)
	if err != nil {
		t.Fatal(err)
	}
	sameText(t, printed+writtenIn(folder), `{"f":1.1,"clock":"13:05:00","span_months":"-2-04","span_days":"-0 02:01:01.000","floats":[1.1],"clocks":{"at":"13:05:00"}}
== yes=false/part
{"clock":"13:05:00","m":100}
`)
}

func TestWritesThatAreRefused(t *testing.T) {
	t.Parallel()
	const (
		files = "'connector' = 'filesystem', 'path' = 'out', "
		kafka = "'connector' = 'kafka', 'topic' = 't', 'properties.bootstrap.servers' = '127.0.0.1:1', 'format' = 'json', "
		jdbc  = "'connector' = 'jdbc', 'table-name' = 't', 'password' = 'hunter2', 'url' = "
	)
	for _, c := range [][3]string{
		{"(n INT, s STRING)", files + "'format' = 'raw'", "the raw format writes one column"},
		{"(n INT, s STRING)", files + "'format' = 'debezium-json'", "'debezium-json' is not supported yet"},
		{"(n INT, s STRING)", files + "'format' = 'csv', 'csv.field-delimiter' = '\"'", "the delimiter is also the quote"},
		{"(n INT, s STRING)", files + "'format' = 'parquet', 'parquet.compression' = 'LZO'", "the compression LZO is not supported"},
		{"(n INT, s STRING) PARTITIONED BY (n, s)", files + "'format' = 'csv'", "at least one must be left"},
		{"(n INT, s STRING) PARTITIONED BY (s)", files + "'format' = 'csv', 'sink.partition-commit.policy.kind' = 'metastore,success-file'", "'metastore' is not supported"},
		{"(n INT, s STRING)", files + "'format' = 'csv', 'csv.write-header' = 'true'", "CSV is written with no header"},
		{"(n INT, s STRING) PARTITIONED BY (s)", files + "'format' = 'csv', 'sink.partition-commit.policy.kind' = 'success-file', 'sink.partition-commit.success-file.name' = '../x'", "cannot be the file's name"},
		{"(n INT, s STRING)", "'connector' = 'datagen'", "cannot be written"},
		{"(n INT, s STRING)", "'connector' = 'upsert-kafka'", "not supported yet"},
		{"(n INT, s STRING METADATA FROM 'topic')", kafka + "'sink.partitioner' = 'default'", "writing the METADATA 'topic' is not supported"},
		{"(n INT, s STRING)", kafka + "'sink.partitioner' = 'fixed'", "the partitioner 'fixed' is not supported"},
		{"(n INT, s STRING)", kafka + "'key.format' = 'raw', 'key.fields' = 'n;s'", "the raw format writes one column"},
		{"(n INT, s STRING)", kafka + "'key.format' = 'raw', 'key.fields' = 'm'", "no physical column m"},
		{"(n INT, s STRING)", jdbc + "'jdbc:mysql://127.0.0.1:1/shop'", "the database mysql is not supported"},
		{"(n INT, s STRING)", jdbc + "'jdbc:postgresql://127.0.0.1:1/shop?readOnly=true'", "parameter readOnly is not supported"},
	} {
		_, _, err := run(t, fmt.Sprintf("CREATE TABLE target %s WITH (\n%s);\nINSERT INTO target VALUES (1, 'a')", c[0], strings.ReplaceAll(c[1], ", ", ",\n")), oneWriter)
		if err == nil || !strings.Contains(err.Error(), c[2]) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", c[1], err, c[2])
		}
	}
}

func TestRowsThatCannotBeWrittenFailTheJob(t *testing.T) {
	t.Parallel()
	for want, script := range map[string]string{
		"which the raw format cannot write": "WITH ('connector' = 'filesystem', 'path' = 'out', 'format' = 'raw') AS SELECT s FROM v",
		"write micros instead": `WITH ('connector' = 'filesystem', 'path' = 'out', 'format' = 'parquet',
			'parquet.write.int64.timestamp' = 'true', 'parquet.timestamp.time.unit' = 'nanos') AS SELECT t6 FROM v`,
		// Even a column that nothing keeps is computed.
		"abc": "WITH ('connector' = 'blackhole') AS SELECT n, CAST(s AS INT) AS broken FROM v WHERE n = 4",
	} {
		if _, _, err := run(t, withValues("CREATE TABLE target "+script), oneWriter); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAPartitionKeyMayStartLikeAHiddenName(t *testing.T) {
	t.Parallel()
	table := fmt.Sprintf(`CREATE TABLE kept (n INT, _k INT) PARTITIONED BY (_k)
		WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'csv', 'sink.partition-commit.policy.kind' = 'success-file');`, t.TempDir())
	_, _, writeErr := run(t, table+"INSERT INTO kept VALUES (1, 2)", oneWriter)
	if _, got, err := run(t, table+"SELECT * FROM kept", oneWriter); writeErr != nil || err != nil || got != `{"n":1,"_k":2}`+"\n" {
		t.Errorf("got %q, %v, %v", got, writeErr, err)
	}
}

func TestPartitionTimeMarksPartitionsAtTheEnd(t *testing.T) {
	t.Parallel()
	for policy, want := range map[string]int{"": 0, ", 'sink.partition-commit.policy.kind' = 'success-file'": 2} {
		folder, _, err := run(t, `CREATE TABLE target (n INT, dt STRING) PARTITIONED BY (dt) WITH ('connector' = 'filesystem', 'path' = 'out', 'format' = 'json',
			'sink.partition-commit.trigger' = 'partition-time', 'sink.partition-commit.delay' = '1 h', 'sink.partition-commit.watermark-time-zone' = 'Asia/Tokyo',
			'partition.time-extractor.timestamp-pattern' = '$dt 00:00:00'`+policy+`);
			INSERT INTO target VALUES (1, '2026-01-01'), (2, '2026-01-02')`, oneWriter)
		if marks := must(filepath.Glob(filepath.Join(folder, "out", "*", "_SUCCESS"))); err != nil || len(marks) != want {
			t.Errorf("%q gave %q, %v", policy, marks, err)
		}
	}
}

func TestPartitionTimeIsRefusedIfThereIsNoEnd(t *testing.T) {
	t.Parallel()
	_, _, err := run(t, `CREATE TABLE endless (n INT, dt STRING) WITH ('connector' = 'datagen');
		CREATE TABLE target (n INT, dt STRING) PARTITIONED BY (dt) WITH ('connector' = 'filesystem', 'path' = 'out', 'format' = 'json',
			'sink.partition-commit.trigger' = 'partition-time', 'sink.partition-commit.policy.kind' = 'success-file');
		INSERT INTO target SELECT * FROM endless`, oneWriter)
	if err == nil || !strings.Contains(err.Error(), "'partition-time' is not supported for a query that never ends") {
		t.Errorf("got %v", err)
	}
}

func TestAHeaderOptionIsExplained(t *testing.T) {
	t.Parallel()
	for _, key := range []string{"csv.ignore-first-line", "csv.header", "csv.skip-header", "csv.first-line-as-header", "csv.skip-rows", "header"} {
		_, _, err := run(t, "CREATE TABLE headed (n INT) WITH ('connector' = 'filesystem', 'path' = 'data', 'format' = 'csv', '"+key+"' = 'true'); SELECT * FROM headed", oneWriter)
		if err == nil || !strings.Contains(err.Error(), "passed over by itself, so remove the option") {
			t.Errorf("%s: got %v", key, err)
		}
	}
}

func TestNestedFoldersNameTheTable(t *testing.T) {
	t.Parallel()
	_, _, err := run(t, `CREATE TABLE above (n INT) WITH ('connector' = 'filesystem', 'path' = 'out', 'format' = 'csv');
		CREATE TABLE below (n INT) WITH ('connector' = 'filesystem', 'path' = 'out/below', 'format' = 'csv');
		EXECUTE STATEMENT SET BEGIN INSERT INTO above VALUES (1); INSERT INTO below VALUES (2); END`, oneWriter)
	if err == nil || !strings.Contains(err.Error(), "that the table above writes to") {
		t.Errorf("got %v", err)
	}
}
