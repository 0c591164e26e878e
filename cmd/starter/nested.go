package starter

import "github.com/tidemark/tidemark/batch"

// chooseNested types the fields that hold only arrays, or only objects.
func (d *draft) chooseNested() {
	for _, f := range d.fields {
		if f.nested != nil && (f.nested.kinds == jsonArray || f.nested.kinds == jsonObject) {
			// Its text is no candidate for a time or a key.
			*f = field{column: f.column, label: f.label, nested: f.nested}
			f.typeName = f.nested.typeCalled(f.label).String()
		}
	}
}

// checkNested goes back to text for each nested type that would cost rows, as an object
// with a repeated key does, and measures the input again.
func (in *input) checkNested(d *draft) error {
	all := func(*batch.Batch) bool { return true }
	for _, f := range d.fields {
		if f.nested == nil || f.values > 0 {
			continue
		}
		typed, refusal := in.scan(d.source, []column{f.column}, all)
		if refusal == nil && typed.count == 0 {
			continue
		}
		asText, err := in.scan(d.source, []column{{name: f.name, from: f.from, typeName: "string"}}, all)
		if err != nil {
			return err
		}
		if refusal != nil || typed.count > asText.count {
			f.typeName, f.comment = "string", "JSON text, since some values fit no one type"
		}
	}
	return in.measure(d)
}
