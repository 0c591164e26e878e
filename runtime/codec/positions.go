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
		if rows[i] = position.Row; i > 0 && position.Partition == positions[i-1].Partition {
			indexes[i] = indexes[i-1]
			continue
		}
		index, found := known[position.Partition]
		if !found {
			index = uint32(len(known))
			known[position.Partition], encoded.Partitions = index, append(encoded.Partitions, []byte(position.Partition))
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
	partitions := make([]string, len(encoded.GetPartitions()))
	for i, name := range encoded.GetPartitions() {
		partitions[i] = string(name)
	}
	positions := make([]batch.Position, length)
	for i, index := range indexes {
		if int(index) >= len(partitions) {
			return nil, errMalformed
		}
		positions[i] = batch.Position{Partition: partitions[index], Row: rows[i]}
	}
	return positions, nil
}
