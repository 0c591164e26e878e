package document

import "slices"

type form uint8

const (
	// emptyForm stands where a value is left out.
	emptyForm form = iota
	// plainForm is text with no quotes, and quotedForm any other.
	plainForm
	quotedForm
	listForm
	mappingForm
	aliasForm
	// anchorForm and tagForm have the value that they mark as their one child.
	anchorForm
	tagForm
	// misreadForm is text that needs quotes.
	misreadForm
)

// syntax is a value as it is written, before variables, aliases and merges are resolved.
type syntax struct {
	form form
	// start and end are offsets in the file. Lists and mappings have no end.
	start, end int
	text       template
	// name is that of an alias, an anchor or a tag, without its first character.
	name string
	// children are a list's items, or a mapping's keys and values in turn.
	children []*syntax
	// misread says how YAML takes the text otherwise than its writer may have meant.
	misread error
}

// isWord reports whether the value is one of these, with no quotes and no variable.
func (s *syntax) isWord(words ...string) bool {
	return s.form == plainForm && len(s.text.references) == 0 && slices.Contains(words, string(s.text.literal))
}

func (s *syntax) variables(names []string) []string {
	for _, r := range s.text.references {
		if r.variable != "" {
			names = append(names, r.variable)
		}
	}
	for _, child := range s.children {
		names = child.variables(names)
	}
	return names
}
