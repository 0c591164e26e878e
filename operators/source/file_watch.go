package source

import (
	"cmp"
	"errors"
	"io"
	"time"
)

const (
	// parquetDigestBytes bounds the digest of a Parquet file, most of which a job may never read.
	parquetDigestBytes = 4 << 20
	// cheapDigestBytes is how much is checked again each time that a file grows. More waits for its end.
	cheapDigestBytes = 1 << 20
)

// errRewind means that the file has changed, though not before the last position, from which it must be decoded again.
var errRewind = errors.New("the file has changed")

// watch sees that a local file stays the same while it is read, and keeps the proof for its positions.
type watch struct {
	file *openFile
	// sums is what a decoder of plain text reads through.
	sums *summer
	// at is the last position given out, and seen the file's latest stamp.
	at   filePosition
	seen stamp
	// rewound is set until a chunk follows errRewind.
	rewound bool
}

// newWatch takes a file that has just been checked against the position.
func newWatch(file *openFile, at filePosition) (w *watch, err error) {
	w = &watch{file: file, sums: &summer{file: file.raw}, at: at, seen: file.stamp}
	length := at.text.Offset
	switch {
	case at.isParquet:
		length = min(file.size, parquetDigestBytes)
	case file.packed != nil:
		length = file.size
	}
	if w.at.proof.digest, err = w.sums.extend(at.proof.digest, length); err != nil {
		return nil, w.explain(err)
	}
	w.at.proof.stamp = file.stamp.trustedAt(file.opened)
	w.at.fingerprint, err = at.fingerprintOf(file)
	return w, err
}

func (w *watch) isPlain() bool { return !w.at.isParquet && w.file.packed == nil }

func (w *watch) explain(err error) error {
	if errors.Is(err, io.EOF) {
		return w.at.errChanged("truncated or replaced")
	}
	return err
}

// advance completes the position after a chunk, if the bytes that the chunk came from were the file's.
func (w *watch) advance(to filePosition, ended bool) (_ filePosition, err error) {
	if to.fingerprint, to.proof = w.at.fingerprint, w.at.proof; w.isPlain() {
		length := to.text.Offset
		if length == w.at.text.Offset && !ended {
			// The rows came from within one JSON object.
			length = w.sums.furthest()
		}
		if to.proof.digest, err = w.sums.extend(to.proof.digest, length); err == nil {
			to.fingerprint, err = to.fingerprintOf(w.file)
		}
	}
	if err := cmp.Or(w.look(), w.explain(err)); err != nil {
		return to, err
	}
	if to.proof.stamp = w.at.proof.stamp; ended && to.proof.stamp.isDoubted() {
		if err := to.checkDigest(w.file.raw); err != nil {
			return to, err
		}
	}
	w.at, w.rewound = to, false
	return to, nil
}

// look sees whether the file has changed since the last time.
func (w *watch) look() error {
	taken := time.Now()
	info, err := w.file.local.Stat()
	if err != nil {
		return err
	}
	before, now := w.seen, stampOf(info)
	if now == before {
		return nil
	}
	w.seen, w.at.proof.stamp = now, now.doubted()
	grew := now.size > before.size
	switch {
	case now.size < before.size:
		return w.at.errChanged("truncated")
	case !w.isPlain() && (grew || w.at.isParquet && now.modified != before.modified):
		return w.at.errChanged("changed")
	case grew && w.rewound:
		// A file that grows all the time would otherwise give no row.
		return nil
	case grew && w.at.proof.length > cheapDigestBytes:
		err = w.at.checkFingerprint(w.file)
	default:
		err = w.at.checkDigest(w.file.raw)
		w.at.proof.stamp = now.trustedAt(taken)
	}
	if err != nil || !w.isPlain() {
		return err
	}
	w.sums, w.rewound = &summer{file: w.file.raw}, true
	return errRewind
}
