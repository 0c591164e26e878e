package sqlsuite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/tidemark/tidemark"
)

func wantRead(t *testing.T, script string, options tidemark.RunOptions, want ...string) {
	t.Helper()
	_, printed, err := run(t, script, options)
	if got := slices.Sorted(slices.Values(strings.Split(strings.TrimSpace(printed), "\n"))); err != nil || !slices.Equal(got, want) {
		t.Errorf("%s\ngot %q, want %q: %v", script, got, want, err)
	}
}

func TestOptionsThatCannotBeHonouredAreNamed(t *testing.T) {
	const csv, kafka = "'connector' = 'filesystem', 'path' = 'data', 'format' = 'csv', ", "'connector' = 'kafka', 'topic' = 't', 'properties.bootstrap.servers' = '127.0.0.1:1', "
	const topic = kafka + "'scan.startup.mode' = 'earliest-offset', 'value.format' = 'json', "
	for options, want := range map[string]string{
		"'conector' = 'datagen'":                           "did you mean 'connector'?",
		"'connector' = 'filesytem'":                        `did you mean "filesystem"?`,
		"'connector' = 'mysql-cdc'":                        "reading from the connector 'mysql-cdc' is not supported yet",
		"'connector' = 'jdbc'":                             "reading from the connector 'jdbc' is not supported yet",
		"'connector' = 'print'":                            "cannot be read",
		"'connector' = 'filesystem', 'format' = 'csv'":     "lacks the option 'path'",
		"'connector' = 'filesystem', 'format' = 'avro'":    "the format 'avro' is not supported yet",
		"'connector' = 'datagen', 'fields.m.max' = '1'":    `called m; choose from n`,
		"'connector' = 'datagen', 'fields.n.mx' = '1'":     "did you mean 'fields.n.max'?",
		"'connector' = 'generator', 'row' = '1'":           `did you mean "rows"?`,
		"'connector' = 'generator'":                        "generator-source gives no column n",
		csv + "'csv.field-delimeter' = ';'":                "did you mean 'csv.field-delimiter'?",
		csv + "'csv.field-delimiter' = ';;'":               "is not one character",
		csv + "'csv.allow-comments' = 'yes'":               "neither true nor false",
		csv + "'json.fail-on-missing-field' = 'true'":      "a format that this table does not have",
		csv + "'source.path.regex-pattern' = '(?!a)'":      "RE2",
		kafka + "'format' = 'json'":                        "names no group",
		topic + "'json.ignore-parse-errors' = 'true'":      "did you mean 'value.json.ignore-parse-errors'",
		topic + "'properties.grup.id' = 'g'":               "did you mean 'properties.group.id'?",
		topic + "'topic-pattern' = 't.*'":                  "the option 'topic-pattern' is not supported",
		topic + "'properties.interceptor.classes' = 'a.B'": "the option 'properties.interceptor.classes' is not supported",
		topic + "'properties.security.protocol' = 'SASL_SSL', 'properties.sasl.mechanism' = 'GSSAPI'": "the SASL mechanism GSSAPI is not supported",
	} {
		if _, _, err := run(t, "CREATE TABLE t (n INT) WITH ("+options+"); SELECT * FROM t", tidemark.RunOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", options, err, want)
		}
	}
}

func TestAnySourceIsAConnector(t *testing.T) {
	wantRead(t, "CREATE TABLE t (seq TINYINT NOT NULL) WITH ('connector' = 'generator', 'rows' = '2', 'scan.parallelism' = '2'); SELECT * FROM t",
		tidemark.RunOptions{}, `{"seq":0}`, `{"seq":1}`)
	wantRead(t, `CREATE TABLE t (n INT, ts TIMESTAMP(3), s STRING) WITH (
  'connector' = 'stdin-source', 'format' = 'csv', 'nulls' = 'NA, -', 'schema.ts' = 'timestamp(unix_s)', 'schema.s.from' = 'note'
); SELECT n, CAST(ts AS STRING) AS ts, s FROM t`,
		tidemark.RunOptions{Stdin: strings.NewReader("note;n;ts\na;-;60\n")}, `{"n":null,"ts":"1970-01-01 00:01:00.000","s":"a"}`)
}

func TestIgnoredErrorsAreCountedAndKept(t *testing.T) {
	folder := t.TempDir()
	for name, text := range map[string]string{"in.csv": "id,n\n1,x\n2,2,2\n3,3\n4,4\n", "job.sql": `
CREATE TABLE t (id INT, n INT) WITH ('connector' = 'filesystem', 'path' = 'file://` + folder + `/in.csv', 'format' = 'csv', 'csv.ignore-parse-errors' = 'true', 'auto-compaction' = 'true');
SELECT n FROM t WHERE id < 4;
SELECT place FROM t$errors;`} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var printed strings.Builder
	status := must(tidemark.Run(t.Context(), must(tidemark.ReadJob(filepath.Join(folder, "job.sql"))), tidemark.RunOptions{Stdout: &printed}))
	got, want := slices.Sorted(slices.Values(strings.Fields(printed.String()))), []string{`{"n":3}`, `{"n":null}`, `{"place":"in.csv:2"}`, `{"place":"in.csv:3"}`}
	if !slices.Equal(got, want) || status.Read != 5 || status.Skipped != 1 || !strings.Contains(strings.Join(status.Warnings, ""), "t: 1 of its rows had values") {
		t.Errorf("printed %q, with %+v", got, status)
	}
}

func TestATopicIsRead(t *testing.T) {
	cluster := must(kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "a", "b"), kfake.EnableSASL(), kfake.Superuser("SCRAM-SHA-256", "ann", `p"w;d`)))
	defer cluster.Close()
	client := must(kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.SASL(scram.Auth{User: "ann", Pass: `p"w;d`}.AsSha256Mechanism())))
	defer client.Close()
	for i, value := range [][]byte{[]byte(`{"n":1}`), nil, []byte(`{"n":"2"}`), {}, []byte(`{"n":3}`)} {
		record := &kgo.Record{Topic: []string{"a", "b"}[i/4], Key: []byte{0, byte(i)}, Value: value, Timestamp: time.UnixMilli(int64(1001 + i))}
		if err := client.ProduceSync(t.Context(), record).FirstErr(); err != nil {
			t.Fatal(err)
		}
	}
	table := func(columns, options string) string {
		return fmt.Sprintf(`CREATE TABLE t (%s) WITH ('connector' = 'kafka', 'topic' = 'a;b', 'properties.bootstrap.servers' = '%s', 'scan.bounded.mode' = 'latest-offset',
  'properties.security.protocol' = 'SASL_PLAINTEXT', 'properties.sasl.mechanism' = 'SCRAM-SHA-256', 'properties.fetch.max.bytes' = '9',
  'properties.sasl.jaas.config' = 'a.ScramLoginModule required username="ann" password="p\"w;d";', %s);`, columns, cluster.ListenAddrs()[0], options)
	}
	wantRead(t, table("k SMALLINT, n INT, o INT METADATA FROM 'offset', topic STRING METADATA, h MAP<STRING, BYTES> METADATA FROM 'headers'",
		"'properties.group.id' = 'g', 'properties.auto.offset.reset' = 'earliest', 'value.format' = 'json', 'key.format' = 'raw', 'key.fields' = 'k', 'value.fields-include' = 'EXCEPT_KEY'")+
		"SELECT k, n, o, topic FROM t WHERE n > 1", tidemark.RunOptions{}, `{"k":2,"n":2,"o":2,"topic":"a"}`, `{"k":4,"n":3,"o":0,"topic":"b"}`)
	wantRead(t, table("v STRING, ts TIMESTAMP(3) METADATA FROM 'timestamp'", "'format' = 'raw', 'scan.startup.mode' = 'timestamp', 'scan.startup.timestamp-millis' = '1002'")+
		"SELECT v, CAST(ts AS STRING) AS ts FROM t WHERE v IS NULL OR v = ''", tidemark.RunOptions{},
		`{"v":"","ts":"1970-01-01 00:00:01.004"}`, `{"v":null,"ts":"1970-01-01 00:00:01.002"}`)
	if _, _, err := run(t, table("n INT", "'format' = 'json', 'properties.group.id' = 'new'")+"SELECT * FROM t", tidemark.RunOptions{}); err == nil || !strings.Contains(err.Error(), "the group new has no offset") {
		t.Errorf("with no offsets: %v", err)
	}
}

func TestErrorsAloneCoverEveryColumn(t *testing.T) {
	wantRead(t, `CREATE TABLE t (a INT, b INT, c STRING) WITH ('connector' = 'filesystem', 'path' = 'data/reading/unread.csv', 'format' = 'csv', 'csv.ignore-parse-errors' = 'true');
SELECT place FROM t$errors`, tidemark.RunOptions{}, `{"place":"data/reading/unread.csv:1"}`)
}

type printedLines chan string

func (l printedLines) Write(text []byte) (int, error) {
	l <- strings.TrimSpace(string(text))
	return len(text), nil
}

func TestNewFilesMoveEventTimeOn(t *testing.T) {
	folder, printed, failed := t.TempDir(), make(printedLines, 9), make(chan error, 1)
	put := func(name, text string) {
		hidden, old := filepath.Join(folder, ".next"), time.Unix(9, 0)
		if err := errors.Join(os.WriteFile(hidden, []byte(text), 0o600), os.Chtimes(hidden, old, old), os.Rename(hidden, filepath.Join(folder, name))); err != nil {
			t.Fatal(err)
		}
	}
	put("_job.sql", `CREATE TABLE t (n INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts)
WITH ('connector' = 'filesystem', 'path' = '.', 'format' = 'csv', 'source.monitor-interval' = '10 ms');
SELECT SUM(n) AS n FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' MINUTE)) GROUP BY window_start, window_end`)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer func() { cancel(); <-failed }()
	go func() {
		defer close(failed)
		_, err := tidemark.Run(ctx, must(tidemark.ReadJob(filepath.Join(folder, "_job.sql"))), tidemark.RunOptions{Stdout: printed, JobOptions: tidemark.JobOptions{Parallelism: 3}})
		failed <- err
	}()
	for i, want := range []string{`{"n":1}`, `{"n":3}`, `{"n":3}`} {
		put(fmt.Sprint(i), fmt.Sprintf("1,2026-01-01 00:0%d:30\n2,2026-01-01 00:0%d:00", i, i+1))
		select {
		case got := <-printed:
			if got != want {
				t.Fatalf("file %d gave %s, want %s", i, got, want)
			}
		case err := <-failed:
			t.Fatal(err)
		}
	}
}
