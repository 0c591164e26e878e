package e2e

import (
	"fmt"
	random "math/rand/v2"
	"testing"
)

const upsertingJob = `
checkpoint: {interval: 30ms}
operators:
  - {id: rows, type: file-source, paths: ["${IN:-in}/*.csv"], rate: "${RATE:-1e9}", schema: {key: int, ts: timestamp(unix_s), n: int}}
  - {id: timed, type: watermark, input: rows, time: ts, delay: 1h}
  - {id: by_time, type: postgres-sink, input: timed, url: "${DATABASE}", table: by_time, key: [key]}
  - {id: by_position, type: postgres-sink, input: rows, url: "${DATABASE}", table: by_position, key: [key]}
`

func TestUpsertsAreTheSameAtAnyPaceAndParallelism(t *testing.T) {
	const keys = 60
	db, dice := newPostgres(t), random.New(random.NewPCG(1, 3))
	w := newWorkspace(t).with("DATABASE=" + db.url.String())
	w.write("job.yaml", upsertingJob)
	latest, byTime, byPosition := make([]int, keys), make([]string, keys), make([]string, keys)
	// The files that sort last end first.
	for file, rows := range []int{900, 300, 60} {
		text := "key,ts,n\n"
		for range rows {
			key, at, n := dice.IntN(keys), dice.IntN(4), dice.IntN(1e6)
			text += fmt.Sprintf("%d,%d,%d\n", key, at, n)
			if byPosition[key] = fmt.Sprint(key, n); at >= latest[key] {
				latest[key], byTime[key] = at, byPosition[key]
			}
		}
		w.write(fmt.Sprintf("in/%d.csv", file), text)
	}
	check := func() {
		t.Helper()
		sameRows(t, "by time", db.query("SELECT key || ' ' || n FROM by_time"), byTime)
		sameRows(t, "by position", db.query("SELECT key || ' ' || n FROM by_position"), byPosition)
	}

	w.write("other/0.csv", "key,ts,n\n0,9,0\n-1,9,0\n")
	w.with("IN=other").run(0, "run", "job.yaml")
	w.run(0, "run", "job.yaml", "--overwrite", "--parallelism", "1")
	check()

	db.query("TRUNCATE by_time, by_position")
	killed := w.with("RATE=200").start("run", "job.yaml", "--state", "state", "--parallelism", "3")
	eventually(t, "most keys", func() bool { return killed.hasExited() || len(db.query("SELECT '' FROM by_time")) > keys-3 })
	killed.kill()
	w.with("RATE=2000").run(0, "run", "job.yaml", "--state", "state", "--parallelism", "2")
	check()
}
