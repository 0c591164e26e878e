package checkpoint

import (
	"context"
	"errors"
	"io"
	"slices"

	"golang.org/x/sync/semaphore"
	"google.golang.org/protobuf/proto"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/codec"
)

// rowsPerMessage keeps each protobuf message far below its 2 GiB limit.
const rowsPerMessage = 1 << 16

// WriteTables saves one instance's tables in a job's pool, unless previous already holds
// just these. It writes no file, and returns nil, if the tables are empty.
func WriteTables(ctx context.Context, store Store, number uint64, instance operator.Instance, tables []operator.Table, previous *pb.StateFile) (*pb.StateFile, error) {
	file := &pb.StateFile{Name: PoolName(number, instance, "state"), Pooled: true}
	var messages []proto.Message
	for _, table := range tables {
		key := make([]uint32, len(table.Key))
		for i, column := range table.Key {
			key[i] = uint32(column)
		}
		for from := 0; table.Rows != nil && from < table.Rows.Len; from += rowsPerMessage {
			rows := table.Rows.Slice(from, min(from+rowsPerMessage, table.Rows.Len))
			rows.Origin = batch.Origin{Positions: rows.Origin.Positions}
			messages = append(messages, &pb.Table{Name: table.Name, Key: key, Rows: codec.Encode(rows)})
			file.Shared = file.Shared || len(key) == 0
		}
	}
	if len(messages) == 0 {
		return nil, nil
	}
	if trial := newFileEncoder(stateKind, slices.Clone(messages)...); uint64(trial.Size()) == previous.GetSize() {
		if _, err := io.Copy(io.Discard, trial); err == nil && trial.checksum() == previous.GetChecksum() {
			return previous, nil
		}
	}
	content := newFileEncoder(stateKind, messages...)
	if err := Pool(store).Put(ctx, file.Name, content); err != nil {
		return nil, err
	}
	file.Size, file.Checksum = uint64(content.Size()), content.checksum()
	return file, nil
}

// RowsOf returns the rows of the tables with this name.
func RowsOf(tables []operator.Table, name string) []*batch.Batch {
	var parts []*batch.Batch
	for _, table := range tables {
		if table.Name == name {
			parts = append(parts, table.Rows)
		}
	}
	return parts
}

// decodingBytes bounds the messages that a process's instances hold at once, since every one may read the same large files.
const decodingBytes = 16 << 20

var decoding = semaphore.NewWeighted(decodingBytes)

func readTables(ctx context.Context, store Store, listed *pb.StateFile, use func(operator.Table)) error {
	file, err := OpenListed(ctx, store, listed)
	if err != nil {
		return err
	}
	decoder := fileDecoder{location: store.Location(listed.GetName()), kind: stateKind, content: contentOf(ctx, file)}
	decoder.admit = func(size int64) (func(), error) {
		size = min(size, decodingBytes)
		return func() { decoding.Release(size) }, decoding.Acquire(ctx, size)
	}
	checksum, err := decoder.decode(func(message []byte) bool {
		table, ok := decodeTable(message)
		if ok {
			use(table)
		}
		return ok
	})
	if err == nil && checksum != listed.GetChecksum() {
		err = &DamageError{decoder.location, "it is not the file that the manifest lists"}
	}
	return errors.Join(mustExist(store, listed.GetName(), err), file.Close())
}

func decodeTable(message []byte) (operator.Table, bool) {
	var stored pb.Table
	if proto.Unmarshal(message, &stored) != nil {
		return operator.Table{}, false
	}
	rows, err := codec.Decode(stored.GetRows())
	if err != nil {
		return operator.Table{}, false
	}
	table := operator.Table{Name: stored.GetName(), Rows: rows}
	for _, column := range stored.GetKey() {
		if int(column) >= len(rows.Columns) {
			return table, false
		}
		table.Key = append(table.Key, int(column))
	}
	return table, true
}
