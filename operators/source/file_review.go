package source

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
)

// mostNamedFiles is how many changed files a warning names.
const mostNamedFiles = 10

// growth is the error for a file that has had text added since it was read to its end.
type growth struct {
	bytes int64
	// cutLine is set if the new text carries on the last line, which was therefore read half written.
	cutLine bool
}

func (g growth) Error() string {
	if g.cutLine {
		return "its last line was read half written, and has grown since; start the job afresh, on a finished file or with follow: true"
	}
	return "the file has grown since it was read to its end; move the new rows to a file of their own, start the job afresh, or without follow, set on_error: skip to leave them out"
}

// checkNotGrown takes a file that still starts with all that was read.
func (p filePosition) checkNotGrown(file *openFile) error {
	end, isPlain := p.proof.stamp.size, !p.isParquet && file.packed == nil
	if isPlain && p.proof.stamp.isDoubted() {
		// It may have grown between the last read and the stamp.
		end = p.proof.length
	}
	if file.size <= end {
		return nil
	}
	found := growth{bytes: file.size - end}
	if isPlain && end > 0 {
		var seam [2]byte
		if _, err := file.raw.ReadAt(seam[:], end-1); err != nil {
			return err
		}
		// A zero byte is half of a newline in UTF-16.
		found.cutLine = !strings.ContainsAny(string(seam[:]), "\n\r\x00")
	}
	return found
}

func (s *fileSource) skipsErrors() bool { return s.OnError.OnError == "skip" }

// Review names the local files that have changed since they were read. That fails no job whose rows
// were whole, or a folder with a live log in it could never be read. Under follow, listings check them.
func (s *fileSource) Review(ctx context.Context, ended []string) (warning string, _ error) {
	if s.isEndless() {
		return "", nil
	}
	var changed []string
	for _, name := range ended {
		// An object, or a file that has gone, has nothing more to give.
		info, err := os.Stat(s.absolute(name))
		if err != nil {
			continue
		}
		err = s.ledger.checkFinished(ctx, name, info)
		switch grown, hasGrown := errors.AsType[growth](err); {
		case err == nil:
		case grown.cutLine && !s.skipsErrors():
			return "", err
		case grown.cutLine:
			changed = append(changed, fmt.Sprintf("%s grew by %d bytes, from within its last row", name, grown.bytes))
		case hasGrown:
			changed = append(changed, fmt.Sprintf("%s grew by %d bytes", name, grown.bytes))
		default:
			changed = append(changed, name+" changed")
		}
	}
	if len(changed) == 0 {
		return "", nil
	}
	return lacking(changed) + "; run the job afresh, or with follow: true, to include it", nil
}

func lacking(changed []string) string {
	if more := len(changed) - mostNamedFiles; more > 0 {
		changed = append(changed[:mostNamedFiles], fmt.Sprintf("and %d more", more))
	}
	return "the results lack what was written to files after they had been read (" + strings.Join(changed, "; ") + ")"
}
