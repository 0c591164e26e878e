package source

import (
	"path"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
)

const (
	fileAttribute format.Attribute = "$file"
	pathAttribute format.Attribute = "$path"
)

var fileAttributes = format.AttributeTypes{fileAttribute: {batch.String}, pathAttribute: {batch.String}}

// IsFileAttribute reports whether a file-source takes this from for something other than a field.
func IsFileAttribute(from string) bool { return fileAttributes[format.Attribute(from)] != nil }

func (s *fileSettings) compileFormat() (*format.Format, format.Attributes, error) {
	data, attributes, err := s.SplitAttributes(fileAttributes)
	if err != nil {
		return nil, attributes, err
	}
	if attributes.Only() && data.FormatName(s.Paths) != "lines" {
		return nil, attributes, operator.At("schema").Errorf("the schema reads no field of the files, so their rows cannot be told; add a column for one")
	}
	compiled, err := data.Compile(s.Paths...)
	return compiled, attributes, err
}

// addAttributes completes rows that were read from a path.
func (s *fileSource) addAttributes(rows *batch.Batch, name string) {
	s.attributes.Add(rows, func(from format.Attribute, into *batch.Column) {
		value := format.AsText(name)
		if from == fileAttribute {
			value = format.AsText(path.Base(name))
		}
		into.Bytes, into.Offsets = slices.Grow(into.Bytes, rows.Len*len(value)), slices.Grow(into.Offsets, rows.Len+1)
		for range rows.Len {
			into.AppendText(value)
		}
	})
}
