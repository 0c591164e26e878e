package web

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
	"golang.org/x/sys/unix"

	"github.com/tidemark/tidemark/internal/disk"
	"github.com/tidemark/tidemark/internal/panics"
)

// damage is something wrong with a spool's file that trying again cannot mend.
type damage string

func (d damage) Error() string { return string(d) }

const (
	errMissing = damage("is missing")
	errEmptied = damage("has been emptied")
	errCut     = damage("has been cut short")
	errGarbled = damage("is damaged")
)

// spoolFile is a bbolt file that is not trusted: bbolt maps it into memory, and panics or faults on damage.
type spoolFile struct {
	db     *bbolt.DB
	handle *os.File
	// broken is set once db may hold its own locks, and so must not be called.
	broken error
}

// openSpoolFile returns bbolt's ErrTimeout if another process has the file.
func openSpoolFile(path string, mustExist bool) (*spoolFile, error) {
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist) && mustExist:
		return nil, errMissing
	case err == nil && info.Size() == 0 && mustExist:
		return nil, errEmptied
	case err == nil && info.Size() > 0:
		// Opening a file to write already follows its pages.
		f, err := openBolt(path, true, func(tx *bbolt.Tx, f *spoolFile) error { return f.inspect(tx, mustExist) })
		if err == nil {
			err = f.close()
		}
		if err != nil {
			return nil, err
		}
	}
	if err := disk.MakePrivateFolder(filepath.Dir(path)); err != nil {
		return nil, err
	}
	return openBolt(path, false, func(tx *bbolt.Tx, _ *spoolFile) (err error) {
		for range tx.Check() {
			err = errGarbled
		}
		return err
	})
}

func openBolt(path string, readOnly bool, check func(*bbolt.Tx, *spoolFile) error) (*spoolFile, error) {
	f := &spoolFile{}
	options := &bbolt.Options{ReadOnly: readOnly, Timeout: time.Millisecond, FreelistType: bbolt.FreelistMapType}
	options.OpenFile = func(name string, flag int, mode os.FileMode) (_ *os.File, err error) {
		f.handle, err = os.OpenFile(name, flag, mode)
		return f.handle, err
	}
	err := f.guard(func() (err error) {
		f.db, err = bbolt.Open(path, 0o600, options)
		_, isSystems := errors.AsType[unix.Errno](err)
		switch {
		case err == nil:
			return f.db.View(func(tx *bbolt.Tx) error { return check(tx, f) })
		case isSystems || errors.Is(err, bolterrors.ErrTimeout):
			return err
		}
		return errGarbled
	})
	if err != nil {
		return nil, errors.Join(err, f.close())
	}
	return f, nil
}

func (f *spoolFile) guard(work func() error) error {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	err := panics.Catch(work)
	if _, panicked := errors.AsType[*panics.Panic](err); panicked {
		f.broken = errGarbled
		return f.broken
	}
	return err
}

// inspect reads all that bbolt will, but here, where a panic can be caught.
func (f *spoolFile) inspect(tx *bbolt.Tx, wasUsed bool) error {
	if err := f.checkWhole(tx); err != nil {
		return err
	}
	if err := checkPages(f.handle, int64(f.db.Info().PageSize)); err != nil {
		return err
	}
	// A crash may have come between the making of the file and that of its buckets.
	if first, _ := tx.Cursor().First(); first == nil && !wasUsed {
		return nil
	}
	for _, name := range buckets {
		if bucket := tx.Bucket(name); bucket == nil || !isInOrder(bucket) {
			return errGarbled
		}
	}
	return checkRequests(tx.Bucket(requestsBucket))
}

func isInOrder(bucket *bbolt.Bucket) bool {
	var last []byte
	cursor := bucket.Cursor()
	for key, value := cursor.First(); key != nil; key, value = cursor.Next() {
		if bytes.Compare(last, key) >= 0 || !bytes.Equal(bucket.Get(key), value) {
			return false
		}
		last = key
	}
	return true
}

// checkWhole sees that the path still leads to the open file, and that this has all its pages.
func (f *spoolFile) checkWhole(tx *bbolt.Tx) error {
	open, err := f.handle.Stat()
	if err != nil {
		return err
	}
	switch named, err := os.Stat(f.handle.Name()); {
	case errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(open, named):
		return errMissing
	case err == nil && open.Size() < tx.Size():
		return errCut
	default:
		return err
	}
}

// transact takes db.View or db.Update.
func (f *spoolFile) transact(begin func(func(*bbolt.Tx) error) error, work func(*bbolt.Tx) error) error {
	if f.broken != nil {
		return f.broken
	}
	return f.guard(func() error {
		return begin(func(tx *bbolt.Tx) error {
			if err := f.checkWhole(tx); err != nil {
				return err
			}
			return work(tx)
		})
	})
}

func (f *spoolFile) close() error {
	switch {
	case f.broken != nil:
		// The mapping stays, and would keep the lock.
		return errors.Join(unix.Flock(int(f.handle.Fd()), unix.LOCK_UN), f.handle.Close())
	case f.db != nil:
		return f.db.Close()
	}
	return nil
}
