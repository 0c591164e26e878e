package web

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"

	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/tidemark/tidemark/internal/disk"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
)

const (
	waitTopic  = "listening"
	retryPause = 100 * time.Millisecond
)

// reader first replays the spool, and then takes requests. A request is stored and
// answered only by a Read that returns its rows, so backpressure reaches clients.
type reader struct {
	*handler
	instance operator.Instance
	at       position
	restored bool

	spool  *spool
	server *http.Server
	served chan error

	covered atomic.Uint64
	trimmed uint64
	trimDue chan struct{}
}

func newReader(s *source, request operator.OpenRequest) (r *reader, err error) {
	r = &reader{handler: newHandler(s), instance: request.Instance, restored: len(request.Position) > 0, trimDue: make(chan struct{}, 1)}
	r.at.file = request.Instance.Job + "-" + url.QueryEscape(request.Instance.Operator) + ".spool"
	if r.restored {
		r.at, err = parsePosition(request.Position)
	}
	r.learn(r.at.known)
	return r, err
}

func (r *reader) learn(known format.Position) {
	r.at.known = known
	r.known.Store(&known)
}

// settle gives a request its place after those taken before it, which it may have been decoded without.
func (r *reader) settle(o *offer) (refused answer, ok bool) {
	if o.before != r.at.known {
		var err error
		if o.decoded, err = r.decode(o.body, r.at.known); err != nil {
			return r.refuseBody(err), false
		}
	}
	r.learn(o.after)
	return answer{}, true
}

func (r *reader) path() string { return filepath.Join(r.spoolFolder, r.at.file) }

func (r *reader) Read(ctx context.Context) (chunk operator.Chunk, err error) {
	switch {
	case r.spool == nil:
		chunk, err = r.open()
	case r.server == nil:
		chunk, err = r.replay()
	default:
		chunk, err = r.receive(ctx)
	}
	// A position promises that its spool exists.
	if r.spool != nil {
		chunk.Position = r.at.stored()
	}
	return chunk, err
}

func waiting(format string, args ...any) operator.Chunk {
	return operator.Chunk{Pause: retryPause, Warnings: map[string]string{waitTopic: fmt.Sprintf(format, args...)}, Outage: waitTopic}
}

func (r *reader) afresh() string {
	return "or do without them: give the source another id, and pass --discard-state " + r.instance.Operator
}

func isDamage(err error) bool {
	_, is := errors.AsType[damage](err)
	return is
}

func (r *reader) errDamaged(how error) error {
	return fmt.Errorf("%s %w, and may have held requests that were answered; put it back as it was, in a folder that every node shares, %s", r.path(), how, r.afresh())
}

func (r *reader) open() (chunk operator.Chunk, err error) {
	if err := r.allowed(r.path()); err != nil {
		return chunk, err
	}
	switch r.spool, err = openSpool(r.path(), r.restored, r.rememberKeys); {
	case isDamage(err):
		return chunk, r.errDamaged(err)
	case errors.Is(err, bolterrors.ErrTimeout):
		return waiting("waiting for another process to let go of %s; if it is a node that has stalled, stop it", r.path()), nil
	case err != nil:
		return chunk, fmt.Errorf("cannot open the spool %s: %w; check its folder's permissions, or set spool to another", r.path(), disk.WithoutPath(err))
	}
	return chunk, nil
}

func (r *reader) replay() (chunk operator.Chunk, err error) {
	for number := r.at.number; ; number++ {
		body, found, err := r.spool.next(number)
		switch {
		case errors.Is(err, errGap):
			return chunk, fmt.Errorf("%s no longer holds the requests that followed this checkpoint; start from the latest one, %s", r.path(), r.afresh())
		case isDamage(err):
			return chunk, r.errDamaged(err)
		case err != nil:
			return chunk, fmt.Errorf("cannot read requests again from %s: %w; restore the file, %s", r.path(), err, r.afresh())
		case !found && number == r.at.number:
			chunk, err = r.listen()
			chunk.CaughtUp = true
			return chunk, err
		case !found || r.isFull(chunk):
			r.at.number = number
			return chunk, nil
		}
		part, err := r.decode(body, r.at.known)
		if err != nil {
			return chunk, fmt.Errorf("a request that was answered before the source's settings changed no longer fits them: %w", err)
		}
		merge(&chunk, part.chunk)
		r.learn(part.after)
	}
}

func (r *reader) isFull(chunk operator.Chunk) bool {
	return lengthOf(chunk.Rows)+lengthOf(chunk.Errors) >= r.instance.BatchRows || sizeOf(chunk) >= 1<<20
}

func (r *reader) listen() (operator.Chunk, error) {
	listener, err := net.Listen("tcp", r.address)
	switch {
	// After a restart, the attempt before may still be letting go of the port.
	case errors.Is(err, syscall.EADDRINUSE) && r.instance.Attempt > 1:
		return waiting("waiting for %s, which is in use; stop whatever listens there", r.address), nil
	case err != nil:
		return operator.Chunk{}, fmt.Errorf("cannot listen on %s (%w); stop whatever listens there, or choose another address", r.address, err)
	}
	r.server = &http.Server{
		Handler: r.handler, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 64 << 10, ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
	}
	r.served = make(chan error, 1)
	go func() {
		r.served <- r.server.Serve(listener)
		close(r.served)
	}()
	return operator.Chunk{Warnings: map[string]string{waitTopic: ""}}, nil
}

func (r *reader) receive(ctx context.Context) (operator.Chunk, error) {
	select {
	case first := <-r.offers:
		return r.accept(r.gather(first))
	case <-r.trimDue:
		return operator.Chunk{}, r.trim()
	case err := <-r.served:
		return operator.Chunk{}, operator.Transient(fmt.Errorf("stopped listening on %s: %w", r.address, err))
	case <-ctx.Done():
		return operator.Chunk{}, ctx.Err()
	}
}

// gather lets the requests that are waiting share one sync.
func (r *reader) gather(first *offer) []*offer {
	offers, size := []*offer{first}, sizeOf(first.chunk)
	for size < 1<<20 && len(offers) < mostReceiving {
		select {
		case o := <-r.offers:
			offers, size = append(offers, o), size+sizeOf(o.chunk)
		default:
			return offers
		}
	}
	return offers
}

func (r *reader) accept(offers []*offer) (chunk operator.Chunk, err error) {
	var answers []answer
	// Even a panic leaves no client unanswered.
	defer func() {
		for i, o := range offers {
			if err == nil && i < len(answers) {
				o.answer <- answers[i]
			} else {
				o.answer <- stopping
			}
		}
	}()
	if answers, err = r.update(offers); err != nil {
		return chunk, err
	}
	for i, a := range answers {
		if a.status == http.StatusOK && !a.Duplicate {
			merge(&chunk, offers[i].chunk)
			r.at.number++
		}
	}
	return chunk, nil
}

func (r *reader) update(offers []*offer) ([]answer, error) {
	r.trimmed = r.covered.Load()
	answers, err := r.spool.update(r.trimmed, offers, r.settle, time.Now())
	if isDamage(err) {
		return nil, r.errDamaged(err)
	}
	return answers, disk.WriteError(r.path(), err)
}

func (r *reader) trim() (err error) {
	if r.covered.Load() > r.trimmed {
		_, err = r.update(nil)
	}
	return err
}

func (r *reader) Acknowledge(stored []byte) {
	if covered, err := parsePosition(stored); err == nil {
		r.covered.Store(covered.number)
		select {
		case r.trimDue <- struct{}{}:
		default:
		}
	}
}

func (r *reader) Close() (err error) {
	close(r.stopped)
	if r.server != nil {
		// Answers that are on their way get a moment to arrive.
		ctx, cancel := context.WithTimeout(context.Background(), 250*time.Millisecond)
		defer cancel()
		if r.server.Shutdown(ctx) != nil {
			err = r.server.Close()
		}
		<-r.served
	}
	if r.spool != nil {
		err = errors.Join(err, r.trim(), r.spool.close())
	}
	return err
}
