package aggregate

import "github.com/tidemark/tidemark/batch"

// Save gives each cell's items as sortable bytes, one after another.
func (b *bags) Save(cells []int32) []batch.Column { return []batch.Column{b.encode(cells, allOf, nil)} }

// encode has appendMore, unless that is nil, follow each item with further sortable values of its entry.
func (b *bags) encode(cells []int32, which func(*bag) links, appendMore func(text []byte, id int32) []byte) batch.Column {
	saved, items := batch.Column{Type: batch.Bytes}, b.items().Columns
	var ids []int32
	var text []byte
	for _, cell := range cells {
		ids, text = b.appendEntries(ids[:0], which(&b.cells[cell])), text[:0]
		for _, id := range ids {
			for i := range items {
				text = items[i].AppendSortable(text, int(id))
			}
			if appendMore != nil {
				text = appendMore(text, id)
			}
		}
		saved.AppendText(text)
	}
	return saved
}

func (b *bags) Load(cells []int32, saved []batch.Column, rows []int32) error {
	owners, items := decodeItems(b.item, cells, &saved[0], rows)
	b.change(owners, items, once)
	return nil
}

func decodeItems(item batch.Schema, cells []int32, saved *batch.Column, rows []int32) (owners []int64, items []batch.Column) {
	items = batch.New(item).Columns
	for i, row := range rows {
		for text := saved.Text(int(row)); len(text) > 0; owners = append(owners, int64(cells[i])) {
			for column := range items {
				text = items[column].ReadSortable(text)
			}
		}
	}
	return owners, items
}
