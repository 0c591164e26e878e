package codec

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/proto/pb"
)

func encodePositions(positions []batch.Position) *pb.Positions {
	if positions == nil {
		return nil
	}
	encoded, known := &pb.Positions{}, map[string]uint32{}
	indexes, rows := make([]uint32, len(positions)), make([]int64, len(positions))
	for i, position := range positions {
		if rows[i] = position.Row; i > 0 && position.Partition == positions[i-1].Partition && position.Item == positions[i-1].Item {
			indexes[i] = indexes[i-1]
			continue
		}
		label := position.Label()
		index, found := known[label]
		if !found {
			index = uint32(len(known))
			known[label], encoded.Partitions = index, append(encoded.Partitions, []byte(label))
		}
		indexes[i] = index
	}
	encoded.Indexes, encoded.Rows = packNumbers(indexes), packNumbers(rows)
	return encoded
}

func decodePositions(encoded *pb.Positions, length int) ([]batch.Position, error) {
	if encoded == nil {
		return nil, nil
	}
	indexes, rows := unpackNumbers[uint32](encoded.GetIndexes()), unpackNumbers[int64](encoded.GetRows())
	if len(indexes) != length || len(rows) != length {
		return nil, errMalformed
	}
	partitions := make([]batch.Position, len(encoded.GetPartitions()))
	for i, label := range encoded.GetPartitions() {
		partitions[i] = batch.LabelledPosition(string(label))
	}
	positions := make([]batch.Position, length)
	for i, index := range indexes {
		if int(index) >= len(partitions) {
			return nil, errMalformed
		}
		positions[i] = partitions[index]
		positions[i].Row = rows[i]
	}
	return positions, nil
}
