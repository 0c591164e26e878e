package batch_test

import (
	"fmt"

	"github.com/tidemark/tidemark/batch"
)

func ExampleNew() {
	schema := batch.Schema{{Name: "sensor", Type: batch.String}, {Name: "celsius", Type: batch.Float}}
	rows := batch.New(schema)
	rows.Columns[0].AppendString("boiler")
	rows.Columns[1].AppendNull()
	rows.Len++

	writer := batch.NewJSONWriter(schema)
	fmt.Printf("%s\n", writer.AppendRow(nil, rows, 0))
	// Output: {"sensor":"boiler","celsius":null}
}
