package format

import (
	"fmt"
	"slices"
)

// rowsBeforeAbsence is how many rows must lack a field for that to be told before the input ends.
const rowsBeforeAbsence = 1000

// presence says which fields the rows have had: one for each column, and then any array to explode.
type presence struct {
	paths   []string
	present []bool
	// lacking counts those that are not present.
	lacking  int
	rowsSeen int
	// storedKeys is the last keyMemory that was stored, which had storedRows. It is empty if that is out of date.
	storedKeys string
	storedRows int
}

// keyMemory is what a position holds of a partition's keys.
type keyMemory struct {
	// Spellings go by the picker's array, the key's object and the key.
	Spellings map[string]spelling `cbor:"1,keyasint,omitempty"`
	Present   []string            `cbor:"2,keyasint,omitempty"`
	// Rows counts up to rowsBeforeAbsence, or to 1 in a file, whose end decides.
	Rows int `cbor:"3,keyasint,omitempty"`
}

func (p *presence) notePresent(position int) {
	if !p.present[position] {
		p.present[position], p.storedKeys = true, ""
		p.lacking--
	}
}

// assumePresent is for a position that does not tell which fields came before it.
func (p *presence) assumePresent() {
	for i := range p.present {
		p.notePresent(i)
	}
}

func (p *jsonParser) storeKeys() string {
	rows := min(p.rowsSeen, 1)
	if p.endless && p.lacking > 0 {
		rows = min(p.rowsSeen, rowsBeforeAbsence)
	}
	if p.storedKeys != "" && rows == p.storedRows && !slices.ContainsFunc(p.pickers, func(picker *jsonPicker) bool { return picker.learned }) {
		return p.storedKeys
	}
	memory := keyMemory{Spellings: p.spellings(), Rows: rows}
	for i, path := range p.paths {
		if p.present[i] {
			memory.Present = append(memory.Present, path)
		}
	}
	p.storedKeys, p.storedRows = store(memory), rows
	return p.storedKeys
}

func (p *jsonPicker) nameOf(key *wantedKey) string {
	if p.ofStruct {
		return "struct " + key.path + key.name
	}
	return p.array + "/" + key.path + "/" + key.name
}

// spellings returns what the pickers have learned.
func (d *Decoder) spellings() map[string]spelling {
	spellings := map[string]spelling{}
	for _, picker := range d.pickers {
		picker.learned = false
		for _, key := range picker.keys {
			if key.spelling != (spelling{}) {
				spellings[picker.nameOf(key)] = key.spelling
			}
		}
	}
	return spellings
}

func (d *Decoder) recallSpellings(spellings map[string]spelling) {
	for _, picker := range d.pickers {
		for _, object := range picker.objects {
			object.recent = nil
			for _, key := range object.keys {
				// The schema may have gained a column for the near key.
				if key.spelling = spellings[picker.nameOf(key)]; object.folded[fold(key.Near)] != nil {
					key.Near = ""
				}
			}
		}
	}
}

func (p *jsonParser) recallPresence(memory keyMemory) {
	clear(p.present)
	p.lacking, p.rowsSeen, p.storedKeys = len(p.present), max(p.rowsSeen, memory.Rows), ""
	for i, path := range p.paths {
		if slices.Contains(memory.Present, path) {
			p.notePresent(i)
		}
	}
}

func (p *jsonParser) countRows(count int) {
	before := p.rowsSeen
	if p.rowsSeen += count; before < rowsBeforeAbsence && p.rowsSeen >= rowsBeforeAbsence {
		p.warnOfAbsence()
	}
}

// lacksArray reports whether no object has had the array to explode, so that the columns have had no chance.
func (p *jsonParser) lacksArray() bool { return p.explosion != nil && !p.present[len(p.columns)] }

func (p *jsonParser) warnOfAbsence() {
	remedy := "check its spelling, or name the field with from"
	if p.flink != nil {
		remedy = "spell the column's name as the key is, in the same case"
	}
	for i := range p.columns {
		if c := &p.columns[i]; !p.present[i] && !p.lacksArray() {
			p.warn("absence of "+c.Name, "the field %q is in none of %s read, so column %q is null; %s", c.from, counted(p.rowsSeen, "row"), c.Name, remedy)
		}
	}
}

// misspelling returns an error if no row has had some field, and rows have had a near spelling of it that no column reads.
func (p *jsonParser) misspelling() error {
	if p.lacking == 0 || p.rowsSeen == 0 {
		return nil
	}
	for _, picker := range p.pickers {
		for _, key := range picker.keys {
			for _, path := range key.serves {
				if path = min(path, len(p.columns)); !picker.ofStruct && key.Near != "" && !p.present[path] && (path == len(p.columns) || !p.lacksArray()) {
					return fmt.Errorf("no row has the field %q, but rows have %q; correct the spelling in the job, or if they are two fields, add a column with from: %s%[2]s",
						p.paths[path], key.Near, key.path)
				}
			}
		}
	}
	return nil
}

// checkEndless tells of a misspelling in input that may have no end to wait for: at once in a warning, and in time by failing.
func (p *jsonParser) checkEndless() error {
	if !p.endless || p.warned["misspelling"] && p.rowsSeen < rowsBeforeAbsence {
		return nil
	}
	switch err := p.misspelling(); {
	case err == nil:
	case p.rowsSeen >= rowsBeforeAbsence:
		return fmt.Errorf("%s: %w", p.name, err)
	default:
		p.warn("misspelling", "so far %v", err)
	}
	return nil
}
