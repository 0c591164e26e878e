package source

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"
)

// auditBytes is how much is read again after each survey, to find edits in files that are growing.
const auditBytes = 2 << 20

// audit checks a cursor's digest against its file, whenever the file's stamp has changed.
type audit struct {
	// seen is the stamp at the last step, and survey the time of the one that found it.
	seen   stamp
	survey time.Time
	// goal is what is being checked, and reached is how far that has got.
	goal    proof
	reached digest
}

func (r *followReader) auditAll() error {
	for _, c := range slices.Clone(r.log.cursors) {
		if c.file != nil && c.state != ignored {
			if err := r.audit(c); err != nil {
				return err
			}
		}
	}
	return nil
}

// audit does all of the work at once, unless the file seems only to have grown or been renamed.
func (r *followReader) audit(c *cursor) (err error) {
	a, now, survey := &c.audit, c.file.stamp, c.file.at
	isUrgent := a.seen.id != now.id || a.seen.modified != now.modified && now.size <= a.seen.size || c.packed
	if c.proof.stamp == now || a.survey.Equal(survey) || !isUrgent && r.auditBudget <= 0 {
		a.seen = now
		return nil
	}
	file, err := r.source.openSighting(c.file)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, file.Close()) }()
	// An archive that has been unpacked, or packed again, has other bytes for the same text.
	if c.sumsArchive && (!c.packed || c.proof.stamp.id != now.id && c.proof.length != now.size && c.file.path != r.log.path) {
		c.proof, c.sumsArchive = proof{}, false
	}
	if isUrgent || a.reached.length == 0 || a.goal.length > c.proof.length {
		a.goal, a.reached = proof{c.proof.digest, now.trustedAt(survey)}, digest{}
	}
	length := a.goal.length
	if !isUrgent {
		length = min(length, a.reached.length+r.auditBudget)
		r.auditBudget -= length - a.reached.length
	}
	if err := r.auditTo(c, file, length); err != nil {
		a.reached = digest{}
		return err
	}
	a.seen, a.survey = now, survey
	return nil
}

func (r *followReader) auditTo(c *cursor, file *openFile, length int64) error {
	a, summed, mark := &c.audit, file.text, c.mark
	if c.sumsArchive {
		summed = file.raw
	}
	reached, err := r.extend(summed, a.reached, length)
	switch {
	case errors.Is(err, errDamagedArchive):
		// It is still being written, or else reading it will fail.
	case errors.Is(err, io.EOF) || err == nil && length == a.goal.length && reached != a.goal.digest:
		if likeness, err := mark.compare(file.text); err != nil || likeness != continues {
			return cmp.Or(err, errMoved)
		}
		return fmt.Errorf("%s: the file was edited after its first %d bytes were read; put the original back, or start the job afresh", r.source.partitionName(c.lastPath), c.readTo())
	case err != nil:
		return err
	case length < a.goal.length:
		a.reached = reached
		return nil
	}
	a.reached = digest{}
	return r.complete(c, file, mark)
}

// complete brings a proof that has held up to date. It lags in an archive, and in a position that had none.
func (r *followReader) complete(c *cursor, file *openFile, mark mark) error {
	isPacked, from, length := file.packed != nil, c.proof.digest, min(c.readTo(), mark.length)
	if isPacked {
		if length = file.size; !c.sumsArchive {
			from = digest{}
		}
	}
	extended, err := r.extend(file.raw, from, length)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if likeness, _ := mark.compare(file.text); err != nil || !isPacked && likeness != continues {
		return errMoved
	}
	c.proof, c.sumsArchive = proof{extended, c.audit.goal.stamp}, isPacked
	return nil
}

// extend lets surveys and other readers go on meanwhile.
func (r *followReader) extend(file io.ReaderAt, d digest, length int64) (digest, error) {
	r.lock.Unlock()
	defer r.lock.Lock()
	return (&summer{file: file}).extend(d, length)
}
