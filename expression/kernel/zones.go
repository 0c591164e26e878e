package kernel

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/zones"
)

var (
	errZone = errors.New(`the last argument is not a known time zone; give an IANA name, such as "Europe/Berlin"`)

	// loadedZones holds only names that exist, of which there are only so many.
	loadedZones sync.Map

	// instant does not take a date, whose day a zone must not shift.
	instant = class{"timestamp", func(typ batch.Type) bool { return typ == batch.Timestamp }, batch.Timestamp}
)

func loadZone(name string) (*time.Location, error) {
	if zone, found := loadedZones.Load(name); found {
		return zone.(*time.Location), nil
	}
	name = strings.Clone(name)
	zone, err := zones.Load(name)
	if err != nil || name == "" {
		return nil, errZone
	}
	loadedZones.Store(name, zone)
	return zone, nil
}

// zoned gives a signature in UTC, and another whose extra, last argument names a zone.
func zoned(p params, result batch.Type, step func(c *call, row int, zone *time.Location)) signatures {
	in := func(zone *time.Location) kernel { return perRow(func(c *call, row int) { step(c, row, zone) }) }
	withZone := slices.Concat(p, oneString)
	if withZone[0] == pattern(batch.Timestamp) {
		withZone[0] = instant
	}
	return signatures{p.gives(result, in(time.UTC)), withZone.binds(result, func(args []Argument) (kernel, error) {
		if name, _ := args[len(p)].text(); args[len(p)].Constant != nil {
			zone, err := loadZone(name)
			return strict(in(zone)), err
		}
		return strict(func(c *call) {
			load := remembering(loadZone)
			perRow(func(c *call, row int) {
				if zone, err := load(c.args[len(p)].text(row)); c.check(row, err) {
					step(c, row, zone)
				}
			})(c)
		}), nil
	})}
}
