package simulation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/task"
)

// randomJob is a job, its input, and the model's steps for working out its answer.
type randomJob struct {
	random  *rand.Rand
	lines   []string
	scripts map[string]*script
	steps   []func(*answer)
	// start is about where the input's times begin.
	start int64
	// timed lists the outputs that have event time, and windowed those that a top-n can read.
	timed, windowed []string
	// unread holds the operators that need a sink for the job to be valid.
	unread []string
	// tables lists the sources that lookups read.
	tables []string
}

// answer is what the model expects of a job.
type answer struct {
	// rows holds each output of rowSchema by its name.
	rows map[string][]row
	// lines holds other outputs as JSON. Those that are revised hold only the last revisions.
	lines   map[string][]string
	revised map[string]bool
	counts  map[string]task.Counts
}

func (a *answer) count(id string, in, out int, others map[operator.Counter]int) {
	counts := task.Counts{operator.RowsIn: int64(in), operator.RowsOut: int64(out)}
	for counter, rows := range others {
		counts[counter] = int64(rows)
	}
	a.counts[id] = counts
}

func (a *answer) union(inputs []string) (rows []row) {
	for _, input := range inputs {
		rows = append(rows, a.rows[input]...)
	}
	return rows
}

func (a *answer) linesOf(output string) []string {
	lines, other := a.lines[output]
	if !other {
		for _, r := range a.rows[output] {
			lines = append(lines, "{"+r.fields()+"}")
		}
	}
	return lines
}

func (j *randomJob) answer() *answer {
	a := &answer{rows: map[string][]row{}, lines: map[string][]string{}, revised: map[string]bool{}, counts: map[string]task.Counts{}}
	for _, step := range j.steps {
		step(a)
	}
	return a
}

func (j *randomJob) text() string { return "operators:\n" + strings.Join(j.lines, "\n") }

func (j *randomJob) oneIn(n int) bool { return j.random.IntN(n) == 0 }

func (j *randomJob) seconds(choices ...int64) int64 { return pick(j.random, choices...) * second }

func span(micros int64) time.Duration { return time.Duration(micros) * time.Microsecond }

// add appends an operator and the model of it, and returns its id.
func (j *randomJob) add(operatorType, settings string, model func(id string, a *answer)) string {
	id := fmt.Sprint(operatorType, len(j.lines))
	j.lines = append(j.lines, fmt.Sprintf("  - {id: %s, type: %s%s}", id, operatorType, settings))
	j.steps = append(j.steps, func(a *answer) { model(id, a) })
	j.unread = append(j.unread, id)
	return id
}

// reads writes an input setting.
func (j *randomJob) reads(setting string, inputs ...string) string {
	j.unread = slices.DeleteFunc(j.unread, func(id string) bool { return slices.Contains(inputs, id) })
	return fmt.Sprintf(", %s: [%s]", setting, strings.Join(inputs, ", "))
}

func sinkOf(output string) string { return sinkPrefix + strings.ReplaceAll(output, ".", "--") }

func outputOf(sink string) string {
	return strings.ReplaceAll(strings.TrimPrefix(sink, sinkPrefix), "--", ".")
}

const sinkPrefix = "from-"

func (j *randomJob) sink(output string) {
	j.lines = append(j.lines, fmt.Sprintf("  - {id: %s, type: ledger%s}", sinkOf(output), j.reads("input", output)))
}

// someOf picks one output, or a union of two.
func (j *randomJob) someOf(outputs []string) []string {
	recent := outputs[max(j.random.IntN(len(outputs)), j.random.IntN(len(outputs)))]
	if other := pick(j.random, outputs...); other != recent && j.oneIn(2) {
		return []string{recent, other}
	}
	return []string{recent}
}

func newRandomJob(seed uint64) *randomJob {
	j := &randomJob{random: rand.New(rand.NewPCG(seed, 2)), scripts: map[string]*script{}}
	j.start = j.seconds(-1_000_000_000, -20, 0, 1_700_000_000, shortDay.Unix()-20)
	var partitioned []string
	for range pick(j.random, 1, 1, 2) {
		output := j.source(j.randomScript())
		if j.oneIn(4) {
			output = j.rowByRow(output)
		}
		partitioned = append(partitioned, output)
	}
	for range pick(j.random, 1, 1, 2) {
		output := j.watermark(j.someOf(partitioned))
		if j.oneIn(4) {
			output = j.rowByRow(output)
		}
		j.timed = append(j.timed, output)
	}
	for range pick(j.random, 1, 2, 2, 3) {
		pick(j.random, j.window, j.window, j.window, j.window, j.windowJoin, j.intervalJoin, j.temporalJoin, j.dedupe, j.over, j.match, j.topN, j.reorder)()
	}
	if j.oneIn(8) {
		j.regularJoin(partitioned)
	}
	for len(j.unread) > 0 {
		j.sink(j.unread[0])
	}
	return j
}

func (j *randomJob) randomScript() *script {
	s := &script{live: j.oneIn(3)}
	for i := range pick(j.random, 1, 2, 3, 4) {
		p := &partition{name: fmt.Sprint("p", i)}
		now, disorder := j.start+j.seconds(0, 0, 5, 40), pick(j.random, 1, 4, 12, 30)
		for range pick(j.random, 0, 1, 6, 12, 25) {
			// Whole seconds land on the edges of windows often.
			now += j.seconds(0, 1, 1, 2, 5)
			r := row{k: pick(j.random, "a", "a", "b", "c", "d", ""), ts: now, v: j.random.Int64N(12) - 2, garbled: j.oneIn(60)}
			r.ts += pick[int64](j.random, 0, 0, 0, 0, 0, 0, -1, 1) - pick(j.random, 0, int64(j.random.IntN(disorder))*second)
			switch j.random.IntN(50) {
			case 0:
				r.ts = null
			case 1:
				r.ts += 100 * second
			case 2, 3, 4, 5:
				r.v = null
			case 8:
				r.ts += j.seconds(0, 86399, 86404, 200_000)
			case 6, 7:
				if s.live {
					r.arrives = time.Duration(j.random.IntN(300)) * time.Millisecond
				}
			}
			p.rows = append(p.rows, r)
		}
		s.partitions = append(s.partitions, p)
	}
	return s
}

func (j *randomJob) source(s *script) string {
	id := j.add("script", "", func(id string, a *answer) {
		read := 0
		for _, p := range s.partitions {
			good := 0
			for _, r := range p.rows {
				if r.partition = id + "/" + p.name; !r.garbled {
					good++
					r.position = position{p.name, good}
					a.rows[id] = append(a.rows[id], r)
				}
			}
			read += len(p.rows)
		}
		a.count(id, read, len(a.rows[id]), map[operator.Counter]int{operator.Skipped: read - len(a.rows[id])})
	})
	j.scripts[id] = s
	return id
}

func (j *randomJob) rowByRow(input string) string {
	return pick(j.random, j.filter, j.filter, j.double, j.double, j.lookup)(input)
}

func (j *randomJob) filter(input string) string {
	least := j.random.Int64N(5)
	return j.add("filter", j.reads("input", input)+fmt.Sprintf(", where: v >= %d", least), func(id string, a *answer) {
		kept, dropped := split(a.rows[input], func(r row) bool { return r.v != null && r.v >= least })
		a.rows[id] = kept
		a.count(id, len(a.rows[input]), len(kept), map[operator.Counter]int{operator.Filtered: len(dropped)})
	})
}

func (j *randomJob) double(input string) string {
	return j.reshape(input, "v: v * 2", func(r row) row {
		if r.v != null {
			r.v *= 2
		}
		return r
	})
}

// reshape adds a map that leaves rows of rowSchema.
func (j *randomJob) reshape(input, set string, change func(row) row) string {
	return j.add("map", j.reads("input", input)+", keep: [k, ts, v], set: {"+set+"}", func(id string, a *answer) {
		for _, r := range a.rows[input] {
			a.rows[id] = append(a.rows[id], change(r))
		}
		a.count(id, len(a.rows[id]), len(a.rows[id]), nil)
	})
}

func unchanged(r row) row { return r }

func (j *randomJob) watermark(inputs []string) string {
	rules := clockRules{delay: j.seconds(0, 0, 1, 3, 8), punctuates: func(row) bool { return true }}
	settings := j.reads("input", inputs...) + fmt.Sprintf(", time: ts, on_error: skip, delay: %v", span(rules.delay))
	if j.oneIn(4) {
		settings += ", strategy: punctuated, when: v > 5"
		rules.punctuates = func(r row) bool { return r.v != null && r.v > 5 }
	} else {
		settings += pick(j.random, "", ", emit: 100us", ", emit: 2ms", ", emit: per-record", ", emit: per-record")
	}
	if j.oneIn(4) {
		rules.maxJump = j.seconds(2, 4, 30)
		settings += fmt.Sprintf(", max_jump: %v", span(rules.maxJump))
	}
	settings += pick(j.random, "", "", "", ", max_drift: 1us", ", max_drift: 4s")
	return j.add("watermark", settings, func(id string, a *answer) {
		rows := a.union(inputs)
		a.rows[id] = rules.assign(rows)
		a.count(id, len(rows), len(a.rows[id]), map[operator.Counter]int{operator.Skipped: len(rows) - len(a.rows[id])})
	})
}
