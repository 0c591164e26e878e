package objects

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"slices"

	"github.com/minio/minio-go/v7"

	"github.com/tidemark/tidemark/operator"
)

// explain words an error, and marks it as Transient only if time can mend it.
func (b Bucket) explain(action, key string, err error) error {
	if err == nil {
		return nil
	}
	failed := fmt.Sprintf("cannot %s %s", action, b.URL(key))
	// Causes are not wrapped: a broken connection's io.EOF would pass for the end of the object.
	switch response, answered := errors.AsType[minio.ErrorResponse](err); {
	case response.Code == minio.NoSuchKey:
		return fmt.Errorf("%s: %w", failed, fs.ErrNotExist)
	case answered && isBusy(response) || !answered && isOutage(err):
		return operator.Transient(fmt.Errorf("%s: %s; check that %s can be reached", failed, err.Error(), b.client.EndpointURL()))
	case response.StatusCode == http.StatusInsufficientStorage:
		return fmt.Errorf("%s: %s; make room on the server", failed, err.Error())
	}
	return fmt.Errorf("%s: %w; check the bucket and its policy, and the node's AWS_ENDPOINT_URL, AWS_REGION, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY", failed, refusal{err})
}

// refusal is an error that trying again would not mend.
type refusal struct{ error }

func (r refusal) Is(target error) bool {
	return target == fs.ErrPermission && statusOf(r.error) == http.StatusForbidden
}

// statusOf returns the HTTP status behind an error of the client, or 0.
func statusOf(err error) int {
	response, _ := errors.AsType[minio.ErrorResponse](err)
	return response.StatusCode
}

// passingCodes come with a status that is otherwise final, or even with 200.
var passingCodes = []string{
	"RequestTimeout", "IncompleteBody", "UnexpectedEOF", "OperationAborted", "ConditionalRequestConflict",
	"InternalError", "ServiceUnavailable", "SlowDown", "Throttling", "ThrottlingException", "RequestLimitExceeded",
}

func isBusy(response minio.ErrorResponse) bool {
	switch response.StatusCode {
	case http.StatusNotImplemented, http.StatusHTTPVersionNotSupported, http.StatusInsufficientStorage, http.StatusNetworkAuthenticationRequired:
		return false
	case http.StatusRequestTimeout, http.StatusTooManyRequests:
		return true
	}
	return response.StatusCode >= http.StatusInternalServerError || slices.Contains(passingCodes, response.Code)
}

// isOutage tells a connection that failed from one that never could work, and from an answer that is not S3's.
func isOutage(err error) bool {
	if has[settingError](err) || has[*net.AddrError](err) || has[*tls.CertificateVerificationError](err) ||
		has[tls.RecordHeaderError](err) || errors.Is(err, http.ErrSchemeMismatch) {
		return false
	}
	// This is how crypto/tls reports that the server turned the handshake down.
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "remote error" {
		return false
	}
	return has[net.Error](err) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, context.Canceled)
}

func has[E error](err error) bool {
	_, found := errors.AsType[E](err)
	return found
}
