package sqlsuite

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

func skipForLackOf(t *testing.T, what string) {
	if os.Getenv("TIDEMARK_TEST_ALL") != "" {
		t.Fatalf("TIDEMARK_TEST_ALL is set, but there is no %s", what)
	}
	t.Skipf("there is no %s; .ci/run provides one", what)
}

func TestWritingToKafka(t *testing.T) {
	t.Parallel()
	cluster := must(kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "keyed", "raw")))
	defer cluster.Close()
	_, _, err := run(t, withValues(fmt.Sprintf(`
		CREATE TABLE keyed (k_n INT, k_at TIME, `+"`key`"+` STRING, place BIGINT METADATA FROM 'offset' VIRTUAL, m DECIMAL(30, 10)) WITH (%[1]s, 'topic' = 'keyed',
			'key.format' = 'json', 'key.fields' = 'k_at;k_n', 'key.fields-prefix' = 'k_', 'value.fields-include' = 'EXCEPT_KEY',
			'value.format' = 'csv', 'value.csv.write-bigdecimal-in-scientific-notation' = 'false',
			'sink.delivery-guarantee' = 'exactly-once', 'sink.transactional-id-prefix' = 'shop', 'properties.transaction.timeout.ms' = '60000');
		INSERT INTO keyed SELECT n, clock, '=' || CAST(n AS STRING), m FROM v WHERE n IN (1, 5);
		CREATE TABLE texts_only WITH (%[1]s, 'topic' = 'raw', 'format' = 'raw', 'key.format' = 'raw', 'key.fields' = 's') AS SELECT s FROM v WHERE n IN (3, 5, 9)`,
		"'connector' = 'kafka', 'properties.bootstrap.servers' = '"+cluster.ListenAddrs()[0]+"'")), oneWriter)
	if err != nil {
		t.Fatal(err)
	}
	client := must(kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.ConsumeTopics("keyed", "raw"), kgo.FetchIsolationLevel(kgo.ReadCommitted())))
	defer client.Close()
	var got []string
	for len(got) < 5 {
		for _, record := range client.PollFetches(t.Context()).Records() {
			got = append(got, fmt.Sprintf("%s [%s] [%s] null: %t %t\n", record.Topic, record.Key, record.Value, record.Key == nil, record.Value == nil))
		}
	}
	sameText(t, sortedLines(strings.Join(got, "")), `keyed [{"at":"13:05:00","n":1}] [=1,100] null: false false
keyed [{"at":null,"n":5}] [=5,] null: false false
raw [-5] [-5] null: false false
raw [] [] null: false false
raw [] [] null: true true
`)
}

func TestWritingToPostgreSQL(t *testing.T) {
	t.Parallel()
	url := os.Getenv("TIDEMARK_TEST_POSTGRES")
	if url == "" {
		skipForLackOf(t, "server in TIDEMARK_TEST_POSTGRES")
	}
	database, schema := must(pgx.Connect(t.Context(), url)), "test_"+strings.ToLower(rand.Text())
	must(database.Exec(t.Context(), fmt.Sprintf("CREATE SCHEMA %s; SET search_path = %[1]s; SET timezone = 'UTC'; CREATE TABLE latest (yes boolean PRIMARY KEY, lastN int)", schema)))
	defer func() {
		must(database.Exec(context.Background(), "DROP SCHEMA "+schema+" CASCADE"))
		_ = database.Close(context.Background())
	}()
	c := database.Config()
	_, _, err := run(t, withValues(fmt.Sprintf(`
		CREATE TABLE typed WITH (%[1]s, 'table-name' = '"Typed"') AS
			SELECT n, f, m, s, b, t6, instant, clock, dated, ARRAY[clock] AS clocks, MAP['f', f] AS floats FROM v WHERE n = 1;
		CREATE TABLE newest (yes BOOLEAN, lastN INT, PRIMARY KEY (yes) NOT ENFORCED) WITH (%[1]s, 'table-name' = 'LATEST', 'sink.buffer-flush.max-rows' = '1');
		INSERT INTO newest SELECT yes, n FROM v`,
		fmt.Sprintf("'connector' = 'jdbc', 'url' = 'jdbc:postgresql://%s:%d/%s?currentSchema=%s&stringtype=unspecified', 'username' = '%s', 'password' = '%s'",
			c.Host, c.Port, c.Database, schema, c.User, c.Password))), oneWriter)
	if err != nil {
		t.Fatal(err)
	}
	rows, _ := database.Query(t.Context(), `SELECT to_json(t)::text FROM "Typed" t UNION ALL (SELECT l::text FROM latest l ORDER BY yes)
		UNION ALL SELECT string_agg(atttypid::regtype::text, ', ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = '"Typed"'::regclass AND attnum > 0`)
	sameText(t, strings.Join(must(pgx.CollectRows(rows, pgx.RowTo[string])), "\n"),
		`{"n":1,"f":1.1,"m":100.0000000000,"s":"a\"b,c\\d;e'f","b":"\\x6122622c635c643b652766","t6":"2024-03-01T13:05:00","instant":"2024-03-01T07:35:00+00:00",`+
			`"clock":"13:05:00","dated":"2024-03-01","clocks":["13:05:00"],"floats":{"f": 1.1}}
(f,2)
(t,10)
integer, real, numeric, text, bytea, timestamp without time zone, timestamp with time zone, time without time zone, date, time without time zone[], jsonb`)
}

func TestPasswordsStayOutOfPlans(t *testing.T) {
	t.Parallel()
	_, printed, err := run(t, `CREATE TABLE target (n INT) WITH ('connector' = 'jdbc', 'table-name' = 't', 'password' = 'hunter2',
		'url' = 'jdbc:postgresql://127.0.0.1:1/shop?sslpassword=hunter2');
		EXPLAIN INSERT INTO target VALUES (1)`, oneWriter)
	if err != nil || !strings.Contains(printed, "postgres-sink") || strings.Contains(printed, "hunter2") {
		t.Errorf("got %v, and the plan\n%s", err, printed)
	}
}

func TestPyarrowReadsFlinksParquetTypes(t *testing.T) {
	t.Parallel()
	folder, _, err := run(t, withValues(`
		CREATE TABLE usual WITH ('connector' = 'filesystem', 'path' = 'out/usual', 'format' = 'parquet') AS
			SELECT CAST(n AS TINYINT) AS tiny, n, f, m, -whole AS whole, t6, clock, dated, MAP[n, ARRAY[f]] AS nested FROM v WHERE n = 4;
		CREATE TABLE counted WITH ('connector' = 'filesystem', 'path' = 'out/counted', 'format' = 'parquet', 'parquet.compression' = 'ZSTD',
			'parquet.write.int64.timestamp' = 'true', 'parquet.timestamp.time.unit' = 'millis') AS SELECT t6 FROM v WHERE n = 6`), oneWriter)
	if err != nil {
		t.Fatal(err)
	}
	output, err := exec.Command("python3", append([]string{"-c", `
import sys, pyarrow.parquet as pq
for name in sys.argv[1:]:
    file = pq.ParquetFile(name)
    print(file.metadata.row_group(0).column(0).compression, *(column.physical_type for column in file.schema), *(column.length for column in file.schema if "FIXED" in column.physical_type))
    for column in file.read(use_threads=False):
        print(str(column.type).split("<")[0], column[0].as_py())`}, must(filepath.Glob(folder+"/out/*/part-*"))...)...).CombinedOutput()
	if err != nil && (output == nil || strings.Contains(string(output), "ModuleNotFoundError")) {
		skipForLackOf(t, "python3 with pyarrow")
	}
	sameText(t, string(output), `ZSTD INT64
timestamp[ms] 2024-03-01 13:05:09.123000
SNAPPY INT32 INT32 FLOAT FIXED_LEN_BYTE_ARRAY FIXED_LEN_BYTE_ARRAY INT96 INT32 INT32 INT32 FLOAT 13 3
int8 4
int32 4
float 10000000000.0
decimal128(30, 10) -1200.5000000000
decimal128(5, 0) -40
timestamp[ns] 1979-12-31 23:59:59.100000
time32[ms] 23:59:59
date32[day] 1979-12-31
map [(4, [10000000000.0])]
`)
}
