package format

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/fxamacker/cbor/v2"
)

// Position is a point between two rows, with all that was learned on the way to it.
type Position struct {
	// Offset counts the stream's bytes before the point.
	Offset int64
	line   int64
	mark   mark
	dialect
	marksSeen
	afterCR bool
	// trails and keys are the stored forms of the columns' trails and of a keyMemory, or empty.
	trails, keys string
}

// Position returns the point after the rows read so far.
func (d *Decoder) Position() Position {
	at := d.learned()
	if d.large != nil {
		start := d.large.start
		at.Offset, at.line, at.mark, at.afterCR = start.Offset, start.line, start.mark, start.afterCR
	} else {
		at.Offset, at.line, at.mark, at.afterCR = d.in.offset(), d.in.line, d.in.mark, d.in.afterCR
	}
	return at
}

// learned returns the part of a position that the rows' content decides.
func (d *Decoder) learned() Position {
	at := Position{dialect: d.dialect, marksSeen: d.marksSeen, trails: d.storeTrails()}
	if json, ok := d.parser.(*jsonParser); ok {
		at.keys = json.storeKeys()
	} else if len(d.pickers) > 0 {
		at.keys = store(keyMemory{Spellings: d.spellings()})
	}
	return at
}

// IsStart reports whether nothing has been read before the point.
func (p Position) IsStart() bool { return p.Offset == 0 && p.elementsRead == 0 }

// Sequel returns the start of a stream that carries on where this position's ends,
// as the next file of a log does. Its times and keys are read in the light of those before.
func (p Position) Sequel() Position {
	trails := recall[map[string]trail](p.trails)
	for name, last := range trails {
		if trails[name] = (trail{Times: last.Times}); last.Times == nil {
			delete(trails, name)
		}
	}
	return Position{trails: storeMap(trails), keys: p.keys}
}

func (p *Position) flags(remembers *bool) []*bool {
	return []*bool{&p.afterCR, &p.inArray, &p.sawDecimalComma, &p.sawDecimalPoint, &p.guessedPoint, remembers, &p.soughtPoint, &p.underHeader, &p.rowNames}
}

// Append writes the stored form, which docs/sources.md describes. Whoever stores it gives it a version.
func (p Position) Append(stored []byte) []byte {
	var flags, delimiter int64
	remembers := p.trails != "" || p.keys != ""
	for bit, flag := range p.flags(&remembers) {
		if *flag {
			flags |= 1 << bit
		}
	}
	// A longer one can only come from the settings.
	if len(p.delimiter) == 1 {
		delimiter = int64(p.delimiter[0])
	}
	for _, number := range []int64{p.Offset, p.line, int64(p.mark), delimiter, int64(p.width), flags} {
		stored = binary.AppendUvarint(stored, uint64(number))
	}
	if remembers {
		for _, part := range []string{p.trails, p.keys} {
			stored = append(binary.AppendUvarint(stored, uint64(len(part))), part...)
		}
	}
	if p.elementsRead > 0 {
		stored = binary.AppendUvarint(stored, uint64(p.elementsRead))
	}
	return stored
}

// ParsePosition reads what Position.Append wrote.
func ParsePosition(stored []byte) (p Position, _ error) {
	sound, remembers := true, false
	next := func(most uint64) int64 {
		number, size := binary.Uvarint(stored)
		if sound = sound && size > 0 && number <= most; !sound {
			return 0
		}
		stored = stored[size:]
		return int64(number)
	}
	p.Offset, p.line, p.mark = next(1<<62), next(1<<62), mark(next(uint64(utf8Mark)))
	if delimiter := next(0x7f); delimiter != 0 {
		p.delimiter = string(rune(delimiter))
	}
	p.width = int(next(2 * maxRowBytes))
	flags := p.flags(&remembers)
	set := next(1<<len(flags) - 1)
	for bit, flag := range flags {
		*flag = set>>bit&1 == 1
	}
	if remembers {
		for _, part := range []*string{&p.trails, &p.keys} {
			size := int(next(math.MaxInt32))
			if sound = sound && size <= len(stored); sound {
				*part, stored = string(stored[:size]), stored[size:]
			}
		}
	}
	if len(stored) > 0 {
		p.elementsRead = int(next(1 << 62))
		sound = sound && p.elementsRead > 0 && len(stored) == 0
	}
	if !sound || !holds[map[string]trail](p.trails) || !holds[keyMemory](p.keys) {
		return Position{}, errors.New("the saved position is damaged")
	}
	return p, nil
}

// sorted gives equal memories equal bytes. Its options are valid.
var sorted, _ = cbor.CoreDetEncOptions().EncMode()

type memory interface{ map[string]trail | keyMemory }

func store[M memory](remembered M) string {
	stored, _ := sorted.Marshal(remembered) // Both types can always be written.
	return string(stored)
}

func holds[M memory](stored string) bool {
	return stored == "" || cbor.Unmarshal([]byte(stored), new(M)) == nil
}

// recall reads what store wrote or ParsePosition checked. Nothing gives the zero value.
func recall[M memory](stored string) (remembered M) {
	_ = cbor.Unmarshal([]byte(stored), &remembered)
	return remembered
}
