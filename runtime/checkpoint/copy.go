package checkpoint

import (
	"context"
	"errors"
	"io"

	"github.com/zeebo/xxh3"

	"github.com/tidemark/tidemark/proto/pb"
)

// copyStep is how much of a file one request reads.
const copyStep = 2 << 20

// OpenListed opens a file that a manifest lists. One that is missing or has another size is damaged.
func OpenListed(ctx context.Context, folder Store, listed *pb.StateFile) (File, error) {
	file, err := folder.Open(ctx, listed.GetName())
	if err != nil {
		return nil, mustExist(folder, listed.GetName(), err)
	}
	cause := "it is not the file that the manifest lists"
	switch size := uint64(file.Size()); {
	case size == listed.GetSize():
		return file, nil
	case size < listed.GetSize():
		cause = "it is cut short"
	}
	return nil, errors.Join(&DamageError{folder.Location(listed.GetName()), cause}, file.Close())
}

// Copy reads all of a file that a manifest lists, and fails unless it is as it was written.
func Copy(ctx context.Context, to io.Writer, folder Store, listed *pb.StateFile) error {
	return readChecked(ctx, folder, listed, func(content Content) error {
		_, err := io.Copy(to, content)
		return err
	})
}

func readChecked(ctx context.Context, folder Store, listed *pb.StateFile, use func(Content) error) error {
	file, err := OpenListed(ctx, folder, listed)
	if err != nil {
		return err
	}
	reader := &checkedReader{ctx: ctx, file: file, checksum: listed.GetChecksum(), location: folder.Location(listed.GetName())}
	if err = use(reader); reader.err != nil {
		err = mustExist(folder, listed.GetName(), reader.err)
	}
	return errors.Join(err, file.Close())
}

// checkedReader keeps back the last part of a file that does not match its checksum.
type checkedReader struct {
	ctx            context.Context
	file           File
	location       string
	checksum       uint64
	sum            xxh3.Hasher
	offset         int64
	buffer, unread []byte
	err            error
}

func (r *checkedReader) Size() int64 { return r.file.Size() }

func (r *checkedReader) Read(into []byte) (int, error) {
	if len(r.unread) == 0 && r.err == nil {
		if r.offset == r.Size() {
			return 0, io.EOF
		}
		r.err = r.fill()
	}
	if r.err != nil {
		return 0, r.err
	}
	n := copy(into, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *checkedReader) fill() error {
	left := r.Size() - r.offset
	if r.buffer == nil {
		r.buffer = make([]byte, min(left, copyStep+checksumSize))
	}
	if left > int64(len(r.buffer)) {
		left = copyStep
	}
	r.unread = r.buffer[:left]
	if err := errors.Join(r.ctx.Err(), r.file.ReadAt(r.ctx, r.unread, r.offset)); err != nil {
		return err
	}
	if r.offset += left; r.offset < r.Size() {
		_, _ = r.sum.Write(r.unread)
		return nil
	}
	// A file of tables ends with its checksum, and that of an sstable covers all of it.
	body := max(len(r.unread)-checksumSize, 0)
	_, _ = r.sum.Write(r.unread[:body])
	if r.sum.Sum64() == r.checksum && len(r.unread) >= checksumSize && checksumOf(r.unread) == r.checksum {
		return nil
	}
	if _, _ = r.sum.Write(r.unread[body:]); r.sum.Sum64() != r.checksum {
		return &DamageError{r.location, "its checksum does not match"}
	}
	return nil
}
