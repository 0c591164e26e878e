package objects

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"

	"github.com/minio/minio-go/v7"

	"github.com/tidemark/tidemark/operator"
)

// MarkerName is the hidden object that says whose a prefix is.
const MarkerName = ".tidemark-owner"

// marker is that object's content, as JSON. It is a stored format.
type marker struct {
	Owner string `json:"owner"`
	// Seized means that the prefix was once taken from an owner that may still be running.
	// The marker then stays when it is Released, so that the loser is sure to find out.
	Seized   bool `json:"seized,omitempty"`
	Released bool `json:"released,omitempty"`

	// etag is empty if there is no such object.
	etag string
}

// HeldError is a prefix that belongs to another owner.
type HeldError struct{ URL, Owner string }

func (e *HeldError) Error() string { return fmt.Sprintf("%s has been taken by %s", e.URL, e.Owner) }

// Claim is one owner's hold on a prefix. S3 has no locks, so it outlasts a crash.
type Claim struct {
	Bucket        Bucket
	Prefix, Owner string
}

func (c Claim) key() string { return path.Join(c.Prefix, MarkerName) }

// Take makes the prefix the owner's, unless another has it who does not yield.
func (c Claim) Take(ctx context.Context, yields func(owner string) bool, dryRun bool) error {
	return c.hold(ctx, func(m marker) bool { return m.Released || yields(m.Owner) }, dryRun)
}

// Confirm fails if another owner has had the prefix since it was taken.
func (c Claim) Confirm(ctx context.Context) error {
	return c.hold(ctx, func(marker) bool { return false }, false)
}

// hold reads the marker again after writing it, since a server may ignore the write's condition.
func (c Claim) hold(ctx context.Context, yields func(marker) bool, dryRun bool) error {
	const mostWrites = 3
	for range mostWrites {
		found, err := c.read(ctx)
		isOthers := found.etag != "" && found.Owner != c.Owner
		switch {
		case err != nil:
			return err
		case isOthers && !yields(found):
			return &HeldError{c.Bucket.URL(c.Prefix), found.Owner}
		case dryRun || found.etag != "" && !isOthers && !found.Released:
			return nil
		}
		if err := c.replace(ctx, found, marker{Owner: c.Owner, Seized: found.Seized || isOthers}); err != nil {
			return err
		}
	}
	return operator.Transient(fmt.Errorf("%s keeps changing; check that no other job is starting there", c.Bucket.URL(c.key())))
}

// Release lets others take the prefix, if it is still the owner's.
func (c Claim) Release(ctx context.Context) error {
	switch found, err := c.read(ctx); {
	case err != nil || found.Owner != c.Owner:
		return err
	case found.Seized:
		return c.replace(ctx, found, marker{Owner: c.Owner, Seized: true, Released: true})
	}
	return c.Bucket.Remove(ctx, c.key())
}

func (c Claim) read(ctx context.Context) (found marker, _ error) {
	var data []byte
	body, info, _, err := minio.Core{Client: c.Bucket.client}.GetObject(ctx, c.Bucket.name, c.key(), minio.GetObjectOptions{})
	if err == nil {
		data, err = io.ReadAll(body)
		err = cmp.Or(err, body.Close())
	}
	switch err = c.Bucket.explainRead(ctx, c.key(), err); {
	case errors.Is(err, fs.ErrNotExist):
		return found, nil
	case err != nil:
		return found, err
	case json.Unmarshal(data, &found) != nil:
		return found, fmt.Errorf("%s is damaged; remove it, once no job is writing there", c.Bucket.URL(c.key()))
	}
	found.etag = info.ETag
	return found, nil
}

// replace does nothing if the marker is no longer the old one.
func (c Claim) replace(ctx context.Context, old, next marker) error {
	data, err := json.Marshal(next)
	if err != nil {
		return err
	}
	put := func(options minio.PutObjectOptions) error {
		_, err := c.Bucket.client.PutObject(ctx, c.Bucket.name, c.key(), bytes.NewReader(data), int64(len(data)), options)
		return err
	}
	var unchanged minio.PutObjectOptions
	if old.etag == "" {
		unchanged.SetMatchETagExcept("*")
	} else {
		unchanged.SetMatchETag(old.etag)
	}
	switch err = put(unchanged); statusOf(err) {
	case http.StatusPreconditionFailed, http.StatusConflict:
		return nil
	case http.StatusNotImplemented, http.StatusBadRequest, http.StatusNotFound:
		// The server has no conditional writes, or the old marker has gone.
		if now, err := c.read(ctx); err != nil || now.etag != old.etag {
			return err
		}
		err = put(minio.PutObjectOptions{})
	}
	return c.Bucket.explain("write", c.key(), err)
}
