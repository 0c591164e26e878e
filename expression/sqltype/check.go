package sqltype

import (
	"errors"
	"fmt"

	"github.com/tidemark/tidemark/batch"
)

// mostParts bounds a type, which can double with each ROW that is built.
const mostParts = 4096

// Check refuses a type that no column can hold.
func (t Type) Check() error {
	parts := 0
	return t.check(0, &parts)
}

func (t Type) check(depth int, parts *int) error {
	switch *parts++; {
	case *parts > mostParts:
		return fmt.Errorf("the type has over %d parts; build it with fewer fields", mostParts)
	case depth > batch.MaxDepth:
		return errTooDeep
	case t.Kind == Decimal && (t.Precision < 1 || t.Precision > batch.MaxPrecision || t.Scale < 0 || t.Scale > t.Precision):
		return fmt.Errorf("there is no %s; give 1 to %d digits in all, and then how many of those follow the point", t.Name(), batch.MaxPrecision)
	case t.IsTime() && t.Precision > 9:
		return fmt.Errorf("there is no %s; give 0 to 9 digits after the point", t.Name())
	case (t.Kind == Map || t.Kind == Multiset) && t.Item().IsNested():
		return fmt.Errorf("a %s of %s is not supported; use a single value, such as a STRING", kindNames[t.Kind], kindNames[t.Item().Kind])
	case t.Kind == Row && len(t.Fields) == 0:
		return errors.New("a ROW with no fields is not supported; give it one")
	}
	seen := map[string]bool{}
	for _, field := range t.Fields {
		if t.Kind == Row && seen[field.Name] {
			return fmt.Errorf("a ROW has the field %s twice; rename one", Quote(field.Name))
		}
		seen[field.Name] = true
		if err := field.Type.check(depth+1, parts); err != nil {
			return err
		}
	}
	return nil
}

var errTooDeep = fmt.Errorf("the type nests over %d deep; make it flatter", batch.MaxDepth)
