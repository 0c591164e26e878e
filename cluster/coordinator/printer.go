package coordinator

import (
	"bytes"
	"context"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
)

const (
	// watcherGrace is how long a job holds its output for a client that is on its way.
	watcherGrace = 10 * time.Second
	// tailBytes is more than the connections to a client can hold.
	tailBytes = 16 << 20
	// tailKept is how long a client that was cut off can come back and miss nothing.
	tailKept = time.Minute
)

// SubmitAndWatch submits a job, and sends its status and what it prints until it has ended.
func (c *Coordinator) SubmitAndWatch(ctx context.Context, request *pb.SubmitRequest, send func(*pb.JobEvent) error) error {
	status, err := c.Submit(ctx, Submission{Request: request, watched: true})
	if err != nil {
		return err
	}
	if status.GetId() == "" {
		return send(&pb.JobEvent{Event: &pb.JobEvent_Job{Job: status}})
	}
	return c.Watch(ctx, &pb.WatchRequest{Job: status.GetId()}, func(event *pb.JobEvent) error {
		// The first event is a status, and events are sent one at a time.
		if job := event.GetJob(); job != nil {
			job.Answers, status.Answers = status.GetAnswers(), ""
		}
		return send(event)
	})
}

// Watch carries on from a client's last event. It takes the place of any other watcher.
func (c *Coordinator) Watch(ctx context.Context, request *pb.WatchRequest, send func(*pb.JobEvent) error) error {
	_, err := during(ctx, c, func(ctx context.Context, _ *epoch) (*pb.Job, error) {
		var p *printer
		status, err := c.Job(ctx, request.GetJob())
		if err == nil {
			p, err = ask(ctx, c, func(reply func(*printer, error)) { reply(c.printerOf(status.GetId())) })
		}
		if err != nil {
			return nil, err
		}
		w := &watcher{send: send}
		p.attach(w, request, status)
		defer p.detach(w)
		if status, err = c.Follow(ctx, status.GetId(), func(status *pb.Job) { p.show(w, status) }); err == nil {
			p.show(w, status)
		}
		return status, err
	})
	return err
}

func (c *Coordinator) printerOf(id string) (*printer, error) {
	if j := c.jobWithID(id); j != nil && j.printer != nil {
		return j.printer, nil
	}
	return nil, refuse("the job %s prints on a console of its own, and cannot be watched", id)
}

type watcher struct{ send func(*pb.JobEvent) error }

// printer is the console of a job on a cluster. It prints to a watcher, or else on the node.
type printer struct {
	epoch    *epoch
	terminal operator.Console
	// base is what printed was when the epoch began.
	base    uint64
	printed atomic.Uint64
	// watched is set while a client is there or expected.
	watched atomic.Bool
	// expecting ends when the client has come, or has taken too long.
	expecting context.Context
	arrived   context.CancelFunc

	// lock is held while a slow client is waited for.
	lock    sync.Mutex
	watcher *watcher
	// tail holds the latest events, as long as a client may come back for them.
	tail     []*pb.JobEvent
	tailSize int
	dropTail *time.Timer
}

func newPrinter(e *epoch, terminal operator.Console, printed uint64, expected bool) *printer {
	p := &printer{epoch: e, terminal: terminal, base: printed}
	p.printed.Store(printed)
	p.expecting, p.arrived = context.WithTimeout(e.ctx, watcherGrace)
	if p.watched.Store(expected); expected {
		p.forgetLater()
	} else {
		p.arrived()
	}
	return p
}

func (p *printer) console() operator.Console {
	return operator.Console{
		Out: relay{p, p.terminal.Out, func(text []byte) *pb.JobEvent { return &pb.JobEvent{Event: &pb.JobEvent_Stdout{Stdout: text}} }},
		Err: relay{p, p.terminal.Err, func(text []byte) *pb.JobEvent { return &pb.JobEvent{Event: &pb.JobEvent_Stderr{Stderr: text}} }},
	}
}

func (p *printer) forgetLater() {
	p.dropTail = time.AfterFunc(tailKept, func() {
		p.lock.Lock()
		defer p.lock.Unlock()
		if p.watcher == nil {
			p.watched.Store(false)
			p.tail, p.tailSize = nil, 0
		}
	})
}

// attach first says where the client stands, so that it sees any gap before the next event.
func (p *printer) attach(w *watcher, request *pb.WatchRequest, status *pb.Job) {
	p.lock.Lock()
	defer p.lock.Unlock()
	defer p.arrived()
	if p.dropTail != nil {
		p.dropTail.Stop()
	}
	p.watcher = w
	p.watched.Store(true)
	from := p.base
	if request.GetReign() == p.epoch.id.GetNumber() {
		from = request.GetPrinted()
	}
	err := w.send(&pb.JobEvent{Event: &pb.JobEvent_Job{Job: status}, Reign: p.epoch.id.GetNumber(), Printed: from})
	for _, event := range p.tail {
		if err == nil && event.GetPrinted() > from {
			err = w.send(event)
		}
	}
}

func (p *printer) detach(w *watcher) {
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.watcher == w {
		p.watcher = nil
		p.forgetLater()
	}
}

func (p *printer) show(w *watcher, status *pb.Job) {
	p.lock.Lock()
	defer p.lock.Unlock()
	// A client that has gone ends the request's context.
	_ = w.send(&pb.JobEvent{Event: &pb.JobEvent_Job{Job: status}, Reign: p.epoch.id.GetNumber(), Printed: p.printed.Load()})
}

// print reports whether a client took the text.
func (p *printer) print(text []byte, wrap func([]byte) *pb.JobEvent) bool {
	<-p.expecting.Done()
	p.lock.Lock()
	defer p.lock.Unlock()
	printed := p.printed.Add(uint64(len(text)))
	if !p.watched.Load() {
		return false
	}
	event := wrap(bytes.Clone(text))
	event.Reign, event.Printed = p.epoch.id.GetNumber(), printed
	p.tail, p.tailSize = append(p.tail, event), p.tailSize+len(text)
	for p.tailSize > tailBytes {
		p.tailSize -= len(p.tail[0].GetStdout()) + len(p.tail[0].GetStderr())
		p.tail[0], p.tail = nil, p.tail[1:]
	}
	return p.watcher != nil && p.watcher.send(event) == nil
}

type relay struct {
	printer  *printer
	fallback io.Writer
	wrap     func(text []byte) *pb.JobEvent
}

func (r relay) Write(text []byte) (int, error) {
	if r.printer.print(text, r.wrap) || r.fallback == nil {
		return len(text), nil
	}
	return r.fallback.Write(text)
}
