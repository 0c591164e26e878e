package web

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"net/http"
	"path/filepath"
	"time"

	"go.etcd.io/bbolt"

	"github.com/tidemark/tidemark/internal/disk"
)

// The spool's buckets, whose names carry the version of this stored format.
var (
	// requestsBucket maps a request's number to a CRC-32 and its body.
	requestsBucket = []byte("requests-1")
	// keysBucket maps the hash of an idempotency key to that of its request's body.
	keysBucket = []byte("keys-1")
	// agesBucket has the time at which each key came and then its hash, so that the oldest are first.
	agesBucket = []byte("ages-1")

	buckets = [][]byte{requestsBucket, keysBucket, agesBucket}
)

const hashBytes = 16

// spool keeps requests, numbered from 1, until a checkpoint covers them. Its file
// is locked while it is open, so a node that was cut off and its successor never both use it.
type spool struct {
	*spoolFile
	rememberKeys time.Duration
}

func openSpool(path string, mustExist bool, rememberKeys time.Duration) (*spool, error) {
	file, err := openSpoolFile(path, mustExist)
	if err != nil {
		return nil, err
	}
	err = file.transact(file.db.Update, func(tx *bbolt.Tx) error {
		for _, name := range buckets {
			if _, err := tx.CreateBucketIfNotExists(name); err != nil {
				return err
			}
		}
		return disk.SyncFolder(filepath.Dir(path))
	})
	if err != nil {
		return nil, errors.Join(err, file.close())
	}
	return &spool{file, rememberKeys}, nil
}

func ordered(number uint64) []byte { return binary.BigEndian.AppendUint64(nil, number) }

func hashOf(data []byte) []byte {
	sum := sha256.Sum256(data)
	return sum[:hashBytes]
}

var errGap = errors.New("requests are missing")

// checkRequests sees that the last request stored is the last one numbered.
func checkRequests(requests *bbolt.Bucket) error {
	if last, _ := requests.Cursor().Last(); last != nil && !bytes.Equal(last, ordered(requests.Sequence())) {
		return errGarbled
	}
	return nil
}

// next returns the body of the request after this one, if there has been one.
func (s *spool) next(after uint64) (body []byte, found bool, err error) {
	err = s.transact(s.db.View, func(tx *bbolt.Tx) error {
		requests := tx.Bucket(requestsBucket)
		switch record := requests.Get(ordered(after + 1)); {
		case after == requests.Sequence():
		case record == nil:
			return errGap
		case len(record) < 4 || binary.BigEndian.Uint32(record) != crc32.ChecksumIEEE(record[4:]):
			return errGarbled
		default:
			body, found = bytes.Clone(record[4:]), true
		}
		return nil
	})
	return body, found, err
}

type settler func(*offer) (refused answer, ok bool)

// update drops the requests up to covered, and stores the offers that are no repeats and that settle lets in.
// It returns, with an answer for each offer, once they would survive a power cut.
func (s *spool) update(covered uint64, offers []*offer, settle settler, now time.Time) (answers []answer, err error) {
	err = s.transact(s.db.Update, func(tx *bbolt.Tx) error {
		if err := s.trim(tx, covered, now); err != nil {
			return err
		}
		for _, o := range offers {
			a, err := store(tx, o, settle, now)
			if err != nil {
				return err
			}
			answers = append(answers, a)
		}
		return nil
	})
	return answers, err
}

func store(tx *bbolt.Tx, o *offer, settle settler, now time.Time) (answer, error) {
	var key, digest []byte
	if o.key != "" {
		key, digest = hashOf([]byte(o.key)), hashOf(o.body)
		switch earlier := tx.Bucket(keysBucket).Get(key); {
		case bytes.Equal(earlier, digest):
			repeat := o.taken()
			repeat.Duplicate = true
			return repeat, nil
		case earlier != nil:
			return refusal(http.StatusUnprocessableEntity, "an earlier request had this %s and another body; give each request a key of its own", keyHeader), nil
		}
	}
	if refused, ok := settle(o); !ok {
		return refused, nil
	}
	if key != nil {
		age := append(ordered(uint64(now.UnixMicro())), key...)
		if err := errors.Join(tx.Bucket(keysBucket).Put(key, digest), tx.Bucket(agesBucket).Put(age, nil)); err != nil {
			return answer{}, err
		}
	}
	requests := tx.Bucket(requestsBucket)
	number, err := requests.NextSequence()
	if err != nil {
		return answer{}, err
	}
	return o.taken(), requests.Put(ordered(number), append(binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(o.body)), o.body...))
}

func (s *spool) trim(tx *bbolt.Tx, covered uint64, now time.Time) error {
	requests, ages := tx.Bucket(requestsBucket), tx.Bucket(agesBucket)
	for _, number := range keysBefore(requests, ordered(covered+1)) {
		if err := requests.Delete(number); err != nil {
			return err
		}
	}
	for _, age := range keysBefore(ages, ordered(uint64(max(0, now.Add(-s.rememberKeys).UnixMicro())))) {
		if err := errors.Join(tx.Bucket(keysBucket).Delete(age[8:]), ages.Delete(age)); err != nil {
			return err
		}
	}
	return nil
}

// keysBefore collects first, because deleting under a cursor skips keys.
func keysBefore(bucket *bbolt.Bucket, limit []byte) (keys [][]byte) {
	cursor := bucket.Cursor()
	for key, _ := cursor.First(); key != nil && bytes.Compare(key, limit) < 0; key, _ = cursor.Next() {
		keys = append(keys, key)
	}
	return keys
}
