package format

import "fmt"

// This file treats the keys of a struct as json_absence.go does those of a row.

// newFieldPicker plans for a struct's fields, whose names are keys and never paths.
func newFieldPicker(names []string, path string) *jsonPicker {
	p := newJSONPicker(nil, path)
	p.values, p.slots, p.ofStruct = make([]jsonValue, len(names)), inOrder(len(names)), true
	for i, name := range names {
		key := p.keyAt(nil, name)
		key.slot, key.serves = i, []int{i}
	}
	return &p
}

func (p *part) appendStructs(structs []*part) []*part {
	if p.picker != nil {
		structs = append(structs, p)
	}
	for _, inner := range p.inner {
		structs = inner.appendStructs(structs)
	}
	return structs
}

// checkStructs tells of fields that no object has had. It fails if they had a near spelling in its
// place, once the input has ended or, if it may never end, once there have been enough objects.
func (d *Decoder) checkStructs(ended bool) error {
	if !ended && !d.endless {
		return nil
	}
	for _, p := range d.structs {
		settled := ended || p.objects >= rowsBeforeAbsence
		for _, key := range p.picker.keys {
			if key.Shown || key.StandIn != "" || key.Near == "" && (!settled || p.objects == 0) {
				continue
			}
			topic := "absence of " + key.path + key.name
			if key.Near == "" {
				if !d.warned[topic] {
					d.warn(topic, "no object at %s has the field %q, so it is null; check its spelling", p.Name, key.name)
				}
				continue
			}
			err := fmt.Errorf("no object at %s has the field %q, but some have %q; correct the spelling in the job, or if they are two fields, list both in the struct", p.Name, key.name, key.Near)
			if settled {
				return fmt.Errorf("%s: %w", d.name, err)
			}
			if !d.warned[topic] {
				d.warn(topic, "so far %v", err)
			}
		}
	}
	return nil
}
