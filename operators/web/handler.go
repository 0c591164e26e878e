package web

import (
	"compress/gzip"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidemark/tidemark/operators/format"
)

// These bound the memory that requests take: bodies, and the decoding of them.
const mostReceiving, mostDecoding = 64, 4

// answer is what a client is told.
type answer struct {
	status    int
	Error     string `json:"error,omitempty"`
	Accepted  int    `json:"accepted"`
	Skipped   int    `json:"skipped,omitempty"`
	Duplicate bool   `json:"duplicate,omitempty"`
}

func refusal(status int, format string, args ...any) answer {
	return answer{status: status, Error: fmt.Sprintf(format, args...)}
}

var (
	busy     = refusal(http.StatusTooManyRequests, "the job has no room for more rows; send them again in a moment")
	stopping = refusal(http.StatusServiceUnavailable, "the job is stopping or restarting; send the rows again in a moment")
)

// offer is a sound request that waits for the job to take it.
type offer struct {
	key  string
	body []byte
	decoded
	answer chan answer
}

func (o *offer) taken() answer {
	return answer{status: http.StatusOK, Accepted: lengthOf(o.chunk.Rows), Skipped: lengthOf(o.chunk.Errors)}
}

// handler checks requests and offers them to the reader.
type handler struct {
	*source
	// offers has no buffer, so a request that gives up has left no trace.
	offers              chan *offer
	stopped             chan struct{}
	receivers, decoders chan struct{}
	// known is what the requests taken so far have shown. Only the reader changes it.
	known atomic.Pointer[format.Position]
}

func newHandler(s *source) *handler {
	return &handler{source: s, offers: make(chan *offer), stopped: make(chan struct{}), receivers: make(chan struct{}, mostReceiving), decoders: make(chan struct{}, mostDecoding)}
}

func (h *handler) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	a := h.serve(w, request)
	header := w.Header()
	header.Set("Content-Type", "application/json")
	header.Set("X-Content-Type-Options", "nosniff")
	switch a.status {
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		header.Set("Retry-After", "1")
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", "Bearer")
	case http.StatusMethodNotAllowed:
		header.Set("Allow", http.MethodPost)
	}
	w.WriteHeader(a.status)
	// A client that has gone cannot be told.
	_ = json.NewEncoder(w).Encode(a)
}

func (h *handler) serve(w http.ResponseWriter, request *http.Request) answer {
	switch {
	// No page is served from here, so every origin is foreign, even one whose name has been pointed at this address.
	case len(request.Header.Values("Origin")) > 0:
		return refusal(http.StatusForbidden, "requests from web pages are refused; send rows from a program, with no Origin header")
	case !h.isAuthorized(request):
		return refusal(http.StatusUnauthorized, "the token is missing or wrong; send the source's as Authorization: Bearer TOKEN")
	case request.Method != http.MethodPost:
		return refusal(http.StatusMethodNotAllowed, "only POST is taken; send rows as its body")
	}
	if refused, ok := pass(h, h.receivers, struct{}{}); !ok {
		return refused
	}
	defer func() { <-h.receivers }()
	body, err := h.readBody(w, request)
	if err != nil {
		return h.refuseBody(err)
	}
	h.decoders <- struct{}{}
	rows, err := func() (decoded, error) {
		defer func() { <-h.decoders }()
		return h.decode(body, *h.known.Load())
	}()
	if err != nil {
		return h.refuseBody(err)
	}
	o := &offer{key: request.Header.Get(keyHeader), body: body, decoded: rows, answer: make(chan answer, 1)}
	if refused, ok := pass(h, h.offers, o); !ok {
		return refused
	}
	return <-o.answer
}

// pass sends a value, unless that takes too long or the source stops.
func pass[T any](h *handler, to chan<- T, value T) (refused answer, ok bool) {
	select {
	case to <- value:
		return answer{}, true
	case <-time.After(h.patience):
		return busy, false
	case <-h.stopped:
		return stopping, false
	}
}

func (h *handler) isAuthorized(request *http.Request) bool {
	scheme, token, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	// Hashes are compared, so that the time taken does not tell the length either.
	given, wanted := sha256.Sum256([]byte(strings.TrimSpace(token))), sha256.Sum256([]byte(h.token))
	return h.token == "" || strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(given[:], wanted[:]) == 1
}

var errEncoding = errors.New("the Content-Encoding is unknown; send the body as it is, or as gzip")

func (h *handler) readBody(w http.ResponseWriter, request *http.Request) ([]byte, error) {
	limit := int64(h.maxBodyBytes)
	if request.ContentLength > limit {
		return nil, &http.MaxBytesError{Limit: limit}
	}
	body := http.MaxBytesReader(w, request.Body, limit)
	switch strings.ToLower(request.Header.Get("Content-Encoding")) {
	case "", "identity":
	case "gzip", "x-gzip":
		unzipped, err := gzip.NewReader(body)
		if err != nil {
			return nil, fmt.Errorf("the body is not gzip (%w); compress it, or remove Content-Encoding", err)
		}
		body = http.MaxBytesReader(w, unzipped, limit)
	default:
		return nil, errEncoding
	}
	text, err := io.ReadAll(body)
	if err != nil {
		return nil, fmt.Errorf("the body is cut short or damaged (%w); send it again", err)
	}
	return text, nil
}

func (h *handler) refuseBody(err error) answer {
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		return refusal(http.StatusRequestEntityTooLarge, "the body is larger than %d bytes; send fewer rows at a time, or raise the source's max_body_bytes", h.maxBodyBytes)
	case errors.Is(err, errTooManyRows):
		return refusal(http.StatusRequestEntityTooLarge, "%v", err)
	case errors.Is(err, errEncoding):
		return refusal(http.StatusUnsupportedMediaType, "%v", err)
	}
	return refusal(http.StatusBadRequest, "%v", err)
}
