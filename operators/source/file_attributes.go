package source

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
	"github.com/tidemark/tidemark/runtime/objects"
)

const (
	fileAttribute     format.Attribute = "$file"
	pathAttribute     format.Attribute = "$path"
	fullPathAttribute format.Attribute = "$full_path"
	sizeAttribute     format.Attribute = "$file_size"
	modifiedAttribute format.Attribute = "$file_modified"
	// folderAttribute, with a column's name after it, stands for one of partitioned_by.
	folderAttribute format.Attribute = "$folder "
)

var fileAttributes = format.AttributeTypes{
	fileAttribute: {batch.String}, pathAttribute: {batch.String}, fullPathAttribute: {batch.String},
	sizeAttribute: {batch.Int}, modifiedAttribute: {batch.Timestamp},
}

// IsFileAttribute reports whether a file-source takes this from for something other than a field.
func IsFileAttribute(from string) bool { return fileAttributes[format.Attribute(from)] != nil }

// compileFormat sorts the schema's columns into those of the files, of their folders and of their attributes.
func (s *fileSource) compileFormat() error {
	all, known := s.Settings, format.AttributeTypes{}
	folders := format.Settings{Format: "csv", Timezone: s.Timezone, DateOrder: s.DateOrder}
	if s.AsFlink() {
		folders.Flink = &format.Flink{}
	}
	all.Schema = slices.Clone(all.Schema)
	for i, column := range all.Schema {
		from := format.Attribute(column.Value.From)
		switch {
		case slices.Contains(s.PartitionedBy, column.Name) && from != "":
			return operator.At("schema", column.Name).Errorf("the column is in partitioned_by, so it comes from the folders with its name; remove from")
		case slices.Contains(s.PartitionedBy, column.Name):
			from, folders.Schema = folderAttribute+format.Attribute(column.Name), append(folders.Schema, column)
			all.Schema[i].Value.From, known[from] = string(from), nil
		case s.Follow && (from == sizeAttribute || from == modifiedAttribute):
			return operator.At("schema", column.Name).Errorf("%s changes while a file is followed; remove the column, or use monitor in place of follow", from)
		case IsFileAttribute(string(from)):
			known[from] = fileAttributes[from]
		}
	}
	data, attributes, err := all.SplitAttributes(known)
	if err != nil {
		return err
	}
	if s.attributes = attributes; attributes.Only() && data.FormatName(s.Paths) != "lines" {
		return operator.At("schema").Errorf("the schema reads no field of the files, so their rows cannot be told; add a column for one")
	}
	if s.format, err = data.Compile(s.Paths...); err == nil && folders.Schema != nil {
		s.folders, err = folders.Compile()
	}
	return err
}

// fullPath is absolute, or an object's key after a slash.
func (s *fileSource) fullPath(name string) string {
	if !objects.IsURL(name) {
		return filepath.ToSlash(s.absolute(name))
	}
	_, key, _ := strings.Cut(strings.TrimPrefix(name, "s3://"), "/")
	return "/" + key
}

// refiner returns what completes the rows that are read from a path, and drops those that fail the condition.
// Several goroutines may call it at once. The file is nil if it is followed.
func (s *fileSource) refiner(name string, file *openFile) (func(*operator.Chunk) error, error) {
	folders, err := s.folderValuesOf(name)
	var size, modified int64
	if file != nil {
		size, modified = file.size, file.modified.UnixMilli()*1000
	}
	fill := func(from format.Attribute, into *batch.Column) {
		switch from {
		case fileAttribute:
			into.AppendText(format.AsText(path.Base(name)))
		case pathAttribute:
			into.AppendText(format.AsText(name))
		case fullPathAttribute:
			into.AppendText(format.AsText(s.fullPath(name)))
		case sizeAttribute:
			into.AppendInt(size)
		case modifiedAttribute:
			into.AppendInt(modified)
		default:
			into.AppendFrom(folders[string(from[len(folderAttribute):])], 0)
		}
	}
	return func(chunk *operator.Chunk) error {
		s.attributes.Add(chunk.Rows, func(from format.Attribute, into *batch.Column) {
			fill(from, into)
			*into = into.Take(make([]int32, chunk.Rows.Len))
		})
		return s.where.Apply(chunk, name)
	}, err
}
