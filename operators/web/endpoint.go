package web

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/outage"
)

const (
	// shownBytes is how much of a refusal is quoted.
	shownBytes        = 300
	longestRetryAfter = time.Hour
)

// ownHeaders are set for each request, and so not by the job.
var ownHeaders = []string{keyHeader, "Content-Length", "Content-Encoding", "Transfer-Encoding", "Connection"}

// endpoint is where an http-sink sends. It prints as its scheme and host alone,
// since the rest of a webhook's URL is often its secret.
type endpoint struct {
	url     *url.URL
	method  string
	header  http.Header
	timeout time.Duration
	// secrets are hidden in whatever the server says.
	secrets []string
}

func (s *sinkSettings) endpoint() (*endpoint, error) {
	address, err := url.Parse(s.URL)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" {
		return nil, operator.At("url").Errorf("this is not an HTTP URL; write one such as https://example.com/rows")
	}
	if s.Timeout <= 0 {
		return nil, operator.At("timeout").Errorf("no request could succeed in no time; give a time such as 30s")
	}
	e := &endpoint{url: address, method: s.Method, header: http.Header{}, timeout: s.Timeout, secrets: []string{address.EscapedPath(), address.Path, address.RawQuery}}
	if password, has := address.User.Password(); has {
		e.secrets = append(e.secrets, password, base64.StdEncoding.EncodeToString([]byte(address.User.Username()+":"+password)))
	}
	for _, values := range address.Query() {
		e.secrets = append(e.secrets, values...)
	}
	for _, header := range s.Headers {
		switch at, name := operator.At("headers", header.Name), http.CanonicalHeaderKey(header.Name); {
		case !httpguts.ValidHeaderFieldName(name):
			return nil, at.Errorf("%q is not a header's name; use letters, digits and dashes", header.Name)
		case !httpguts.ValidHeaderFieldValue(header.Value):
			return nil, at.Errorf("the value of %s holds a line break or another control character; remove it", name)
		case slices.Contains(ownHeaders, name):
			return nil, at.Errorf("tidemark sets %s itself; remove it", name)
		case name != "Content-Type" && name != "Accept" && name != "Host":
			// What follows a scheme, such as Bearer, may be echoed by itself.
			e.secrets = append(e.secrets, header.Value, header.Value[strings.LastIndex(header.Value, " ")+1:])
		}
		e.header.Add(header.Name, header.Value)
	}
	// Hiding a word as short as "1" would garble a message and protect nothing.
	e.secrets = slices.DeleteFunc(e.secrets, func(secret string) bool { return len(secret) < 4 })
	slices.SortFunc(e.secrets, func(a, b string) int { return len(b) - len(a) })
	return e, nil
}

func (e *endpoint) String() string { return e.url.Scheme + "://" + e.url.Host }

// client follows no redirect, which could take credentials elsewhere or turn a POST into a GET that drops the rows.
func (e *endpoint) client() *http.Client {
	return &http.Client{
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute},
		Timeout:       e.timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// send returns an *outage.Error if another try may succeed.
func (e *endpoint) send(ctx context.Context, client *http.Client, m message) error {
	request, err := http.NewRequestWithContext(ctx, e.method, e.url.String(), bytes.NewReader(m.body))
	if err != nil {
		return fmt.Errorf("cannot make a request to %v; check the URL", e)
	}
	request.Header = http.Header{"Content-Type": {m.contentType}, "User-Agent": {"tidemark"}, keyHeader: {m.key}}
	for name, values := range e.header {
		request.Header[name] = values
	}
	request.Host = e.header.Get("Host")
	response, err := client.Do(request)
	if err != nil {
		return e.unanswered(err)
	}
	defer func() { _ = response.Body.Close() }()
	// The status is the answer, whether or not the rest of it arrives.
	text, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10))
	status, retryAfter := response.StatusCode, response.Header.Get("Retry-After")
	switch status / 100 {
	case 2:
		return nil
	case 3:
		return fmt.Errorf("%v answered %d, and redirects are not followed; set url to where it leads", e, status)
	}
	said := fmt.Sprintf("answered %d %s: %q", status, http.StatusText(status), e.excerpt(text))
	if isPassing(status) || status == http.StatusConflict && retryAfter != "" {
		return &outage.Error{Cause: errors.New("it " + said), Wait: parseRetryAfter(retryAfter, time.Now())}
	}
	return fmt.Errorf("%v %s; mend the server or the sink's settings, and resume the job to send the rows again", e, said)
}

func (e *endpoint) unanswered(err error) error {
	// A url.Error quotes the whole URL.
	if outer, ok := errors.AsType[*url.Error](err); ok {
		err = outer.Err
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return fmt.Errorf("cannot trust %v: %w; check the URL, or name its authority's certificate in SSL_CERT_FILE on every node", e, err)
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return fmt.Errorf("%v does not speak TLS; check the port, or use http://", e)
	}
	return &outage.Error{Cause: err}
}

func (e *endpoint) excerpt(body []byte) string {
	text := strings.TrimSpace(string(body))
	for _, secret := range e.secrets {
		text = strings.ReplaceAll(text, secret, "***")
	}
	if len(text) > shownBytes {
		text = strings.ToValidUTF8(text[:shownBytes], "") + "..."
	}
	return text
}

func isPassing(status int) bool {
	switch status {
	case http.StatusRequestTimeout, http.StatusTooEarly, http.StatusTooManyRequests:
		return true
	case http.StatusNotImplemented, http.StatusHTTPVersionNotSupported:
		return false
	}
	return status/100 == 5
}

// parseRetryAfter takes seconds or a date.
func parseRetryAfter(text string, now time.Time) (wait time.Duration) {
	if seconds, err := strconv.ParseUint(text, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		wait = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(text); err == nil {
		wait = date.Sub(now)
	}
	return min(max(wait, 0), longestRetryAfter)
}
