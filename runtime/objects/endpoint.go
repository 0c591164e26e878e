package objects

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"sync"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"golang.org/x/net/http/httpguts"
)

// newClient takes the endpoint and credentials from the node's environment, as AWS's own tools do.
func newClient() (*minio.Client, error) {
	endpoint, err := url.Parse(cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com"))
	switch {
	case err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https":
		return nil, errors.New("the S3 endpoint is not an http or https URL; set AWS_ENDPOINT_URL to one such as https://s3.example.com")
	case endpoint.Path != "" && endpoint.Path != "/" || endpoint.RawQuery != "":
		return nil, fmt.Errorf("the S3 endpoint has a path or a query after %s, and tidemark can only use a server at the root of its address; "+
			"end AWS_ENDPOINT_URL at the host and port, and write the bucket in the s3:// URL", endpoint.Host)
	}
	shared, err := sharedTransport()
	if err != nil {
		return nil, err
	}
	client, err := minio.New(endpoint.Host, &minio.Options{
		Creds:  credentials.NewChainCredentials([]credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}}),
		Secure: endpoint.Scheme == "https", Transport: shared, MaxRetries: 3,
		Region: cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
	})
	if err != nil {
		return nil, fmt.Errorf("cannot use the S3 endpoint %s: %w; check AWS_ENDPOINT_URL", endpoint.Redacted(), err)
	}
	return client, nil
}

// sharedTransport lasts, since every attempt opens its buckets anew.
var sharedTransport = sync.OnceValues(func() (*transport, error) {
	plain, err := minio.DefaultTransport(true)
	return &transport{plain: plain}, err
})

// transport marks the mistakes in a node's settings that would pass for a server being down.
type transport struct {
	plain http.RoundTripper
	// answered holds the hosts that have done so. The name of one that stops may go with it.
	answered sync.Map
}

// settingError is a request that cannot succeed until the node's environment changes.
type settingError struct{ error }

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	for _, name := range []string{"Authorization", "X-Amz-Security-Token"} {
		if !httpguts.ValidHeaderFieldValue(request.Header.Get(name)) {
			return nil, settingError{errors.New("the key, token or region holds a line end or another control character")}
		}
	}
	response, err := t.plain.RoundTrip(request)
	if err == nil {
		t.answered.Store(request.URL.Host, true)
	} else if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
		if _, known := t.answered.Load(request.URL.Host); !known {
			return nil, settingError{err}
		}
	}
	return response, err
}
