//go:build linux

package e2e

import (
	"bytes"
	"fmt"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"
)

// A schedule sends 100,000 rows a second to a job's stdin, in ticks of a millisecond. It is an
// open loop: a tick is due at its time however far behind the job is, so stalls count in full.
const tickLength, rowsPerTick = time.Millisecond, 100

// scheduledSource starts a job that a schedule can drive. Its results must end with max(tick).
const scheduledSource = `
operators:
  - {id: rows, type: stdin-source, format: csv, header: false, schema: {key: string, ts: timestamp(unix_us), tick: int}}
  - {id: timed, type: watermark, input: rows, time: ts, emit: per-record}
`

type schedule struct {
	keys, ticksPerWindow, resultsPerWindow int
	// length is how long it is measured for, after warming up.
	length time.Duration

	job   *process
	lines []byte

	lock     sync.Mutex
	partial  []byte
	windows  []windowResults
	stranger string
}

type windowResults struct {
	count int
	last  time.Time
}

const warmUpTicks = 1000

func (s *schedule) ticks() int { return warmUpTicks + int(s.length/tickLength) }

// start returns once the job has seen every key and closed a window.
func (s *schedule) start(w *workspace, args ...string) {
	s.windows = make([]windowResults, s.ticks()/s.ticksPerWindow+1)
	s.job = w.prepare(args...)
	s.job.command.Stdout = s
	s.job.launch()
	for key := range s.keys {
		if s.addRow(key, 0); len(s.lines) > 1<<16 {
			s.flush()
		}
	}
	// One row past the end, because a session operator passes on a watermark just below its own.
	s.addRow(0, s.ticksPerWindow*rowsPerTick+1)
	s.flush()
	s.awaitWindow(0, 1)
}

func (s *schedule) addRow(key, row int) {
	const rowMicros = int64(tickLength/time.Microsecond) / rowsPerTick
	s.lines = strconv.AppendInt(append(s.lines, 'k'), int64(key), 10)
	s.lines = strconv.AppendInt(append(s.lines, ','), int64(row)*rowMicros, 10)
	s.lines = strconv.AppendInt(append(s.lines, ','), int64(row/rowsPerTick), 10)
	s.lines = append(s.lines, '\n')
}

func (s *schedule) flush() {
	_, err := s.job.stdin.Write(s.lines)
	s.lines = s.lines[:0]
	if err != nil {
		s.job.t.Fatalf("the job stopped reading: %v\n%s", err, &s.job.stderr)
	}
}

// Write takes the job's results, and reads only the number that ends each.
func (s *schedule) Write(text []byte) (int, error) {
	now := time.Now()
	s.lock.Lock()
	defer s.lock.Unlock()
	s.partial = append(s.partial, text...)
	whole := bytes.LastIndexByte(s.partial, '\n') + 1
	for line := range bytes.Lines(s.partial[:whole]) {
		tick, err := strconv.Atoi(string(bytes.TrimSuffix(line[bytes.LastIndexByte(line, ':')+1:], []byte("}\n"))))
		if err != nil {
			s.stranger = string(line)
			continue
		}
		window := &s.windows[tick/s.ticksPerWindow]
		window.count, window.last = window.count+1, now
	}
	s.partial = append(s.partial[:0], s.partial[whole:]...)
	return len(text), nil
}

func (s *schedule) awaitWindow(window, results int) {
	eventually(s.job.t, fmt.Sprint("the results of window ", window), func() bool {
		s.lock.Lock()
		defer s.lock.Unlock()
		if s.stranger != "" || s.job.hasExited() {
			s.job.t.Fatalf("the job ended, or printed a line with no tick: %s\n%s", s.stranger, &s.job.stderr)
		}
		return s.windows[window].count >= results
	})
}

// sleepUntil asks the kernel, because Go's timers can be a whole millisecond late.
func sleepUntil(due time.Time) {
	for left := time.Until(due); left > 0; left = time.Until(due) {
		// An interrupted sleep goes round again.
		_ = syscall.Nanosleep(new(syscall.NsecToTimespec(int64(left))), nil)
	}
}

// play sends the ticks and ends the job. It returns, in milliseconds, the time from when each window's
// closing row was due to the window's last result, and how late the sender itself was with each tick.
func (s *schedule) play() (latencies, slips []float64) {
	// Stepping by a prime visits every key in turn, far from its neighbours.
	const stride = 1_000_003
	zero := time.Now().Add(-time.Duration(s.ticksPerWindow) * tickLength)
	due := func(tick int) time.Time { return zero.Add(time.Duration(tick) * tickLength) }
	for tick := s.ticksPerWindow; tick <= s.ticks(); tick++ {
		for row := tick * rowsPerTick; row < (tick+1)*rowsPerTick; row++ {
			s.addRow(row*stride%s.keys, row)
		}
		sleepUntil(due(tick))
		if tick > warmUpTicks {
			slips = append(slips, 1000*time.Since(due(tick)).Seconds())
		}
		s.flush()
	}
	first, end := warmUpTicks/s.ticksPerWindow, s.ticks()/s.ticksPerWindow
	for window := first; window < end; window++ {
		s.awaitWindow(window, s.resultsPerWindow)
	}
	s.job.kill()
	for window := first; window < end; window++ {
		results := s.windows[window]
		if results.count != s.resultsPerWindow {
			s.job.t.Fatalf("window %d has %d results, not %d", window, results.count, s.resultsPerWindow)
		}
		latencies = append(latencies, 1000*results.last.Sub(due((window+1)*s.ticksPerWindow)).Seconds())
	}
	return latencies, slips
}

// benchLength shrinks a wait under -short.
func benchLength(full time.Duration) time.Duration {
	if testing.Short() {
		return full / 10
	}
	return full
}
