package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"

	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/proto/pb"
)

const eraseLine = "\r\x1b[K"

// display tells a job's story on stderr, and keeps its progress line clear of whatever else is printed.
type display struct {
	// live is set if there is to be a progress line.
	live bool

	lock    sync.Mutex
	showing bool

	started     time.Time
	first       *pb.Job
	lastRestart time.Time
	notices     notices
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func newDisplay() *display {
	return &display{live: isTerminal(os.Stderr) && os.Getenv("TERM") != "dumb", started: time.Now(), notices: notices{}}
}

// out takes no lock for a pipe, so that one that is full never holds up stderr.
func (s *display) out() io.Writer {
	if !isTerminal(os.Stdout) {
		return os.Stdout
	}
	return displayWriter{s, os.Stdout}
}

func (s *display) err() io.Writer { return displayWriter{s, os.Stderr} }

type displayWriter struct {
	display *display
	file    *os.File
}

func (w displayWriter) Write(text []byte) (int, error) {
	w.display.lock.Lock()
	defer w.display.lock.Unlock()
	if w.display.showing {
		w.display.showing = false
		fmt.Fprint(os.Stderr, eraseLine)
	}
	return w.file.Write(text)
}

func (s *display) clear() { fmt.Fprint(s.err()) }

func (s *display) progress(job *pb.Job) {
	s.tellRestarts(job)
	if job.GetEnded() == nil {
		s.notices.tell(s.err(), job, time.Now())
	}
	if s.first == nil {
		s.first, s.started = job, time.Now()
	}
	if !s.live || job == s.first {
		return
	}
	rate := max(job.GetRead()-s.first.GetRead(), 0) / time.Since(s.started).Seconds()
	line := []rune(fmt.Sprintf("%s: %s, %s rows/s", job.GetState(), totals(job), count(rate)))
	if width, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil && width > 0 {
		line = line[:min(len(line), width-1)]
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	s.showing = true
	fmt.Fprint(os.Stderr, eraseLine, string(line))
}

func (s *display) tellRestarts(job *pb.Job) {
	for _, restart := range job.GetRestarts() {
		if when := restart.GetTime().AsTime(); when.After(s.lastRestart) {
			s.lastRestart = when
			fmt.Fprintf(s.err(), "restarting from the last checkpoint: %s\n", restart.GetCause())
		}
	}
}

// summary prints how a job ended, and returns the error that this makes for the command.
func (s *display) summary(job *pb.Job) error {
	s.counts(job)
	if jobstate.Of(job) == jobstate.Cancelled {
		return exit{status: exitFailed}
	}
	return failure(job)
}

func (s *display) counts(job *pb.Job) {
	s.tellRestarts(job)
	took := job.GetEnded().AsTime().Sub(job.GetSubmitted().AsTime()).Round(time.Millisecond)
	fmt.Fprintf(s.err(), "%s %s after %s: %s\n", printable(job.GetName()), job.GetState(), took, totals(job))
	printAccounts(s.err(), job)
	printWarnings(s.err(), job)
}

func failure(job *pb.Job) error {
	if jobstate.Of(job) != jobstate.Failed {
		return nil
	}
	return fmt.Errorf("the job failed: %s", job.GetMessage())
}

func totals(job *pb.Job) string {
	return fmt.Sprintf("%s read, %s late, %s skipped, %s written", count(job.GetRead()), count(job.GetLate()), count(job.GetSkipped()), count(job.GetWritten()))
}

func count(rows float64) string { return humanize.Comma(int64(rows)) }
