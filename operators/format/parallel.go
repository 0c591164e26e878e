package format

import (
	"errors"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/tidemark/tidemark/operator"
)

const (
	usualSpanBytes = 1 << 20
	mostSpans      = 8
	// mostSpanMemory bounds a span's rows, which nulls can make far larger than their text.
	mostSpanMemory = 64 << 20
	// longestRest is how many spans may be read in order before guessing is tried again.
	longestRest = 256
)

// errSpanEnd stops a decoder without telling it that the file has ended.
var errSpanEnd = errors.New("the span has ended")

// Parallel decodes one file on several cores, and gives just what a Decoder would.
//
// It guesses that a line end, or one before a row_start, ends a row, and that the spans between such
// cuts teach nothing new. A span counts once it and all before it have borne that out,
// with no bad row or warning. Otherwise one Decoder carries on from the last good row.
type Parallel struct {
	file      io.ReaderAt
	size      int64
	spanBytes int64
	cores     func() int
	// refine is nil unless Refine has set it.
	refine func(*operator.Chunk) error

	inOrder *Decoder
	at      Position
	// moved is set while inOrder is behind at.
	moved bool

	spans []*span
	idle  []*Decoder
	// guessFrom is the offset at which to start guessing, and rest how many spans it will next be put off.
	guessFrom, rest int64
}

// span is a part of the file that is being decoded as if its first line were that of from.
type span struct {
	from    Position
	end     int64
	decoder *Decoder
	// handedLine is the line, by its own count, up to which it has been handed over.
	handedLine int64
	// The rest may be read once done is closed.
	done   chan struct{}
	sound  bool
	chunks []operator.Chunk
	after  []Position
}

// OpenParallel is OpenDecoder for a file that many goroutines may read. Before each
// span, cores says how many it may keep busy.
func (f *Format) OpenParallel(name string, file io.ReaderAt, size int64, at Position, cores func() int) (*Parallel, error) {
	p := &Parallel{file: file, size: size, spanBytes: usualSpanBytes, cores: cores, at: at, guessFrom: at.Offset + usualSpanBytes, rest: 2}
	var err error
	p.inOrder, err = p.openDecoder(f, name)
	return p, err
}

func (p *Parallel) openDecoder(f *Format, name string) (*Decoder, error) {
	d, err := f.OpenDecoder(name, p.from(0), p.at)
	if err == nil {
		d.lends = true
	}
	return d, err
}

func (p *Parallel) from(offset int64) io.ReadSeeker {
	return io.NewSectionReader(p.file, offset, math.MaxInt64-offset)
}

// Refine has each chunk changed before Read returns it, on the core that decoded it if that can be.
// The change may add columns, and drop rows that it counts as Filtered.
func (p *Parallel) Refine(change func(*operator.Chunk) error) { p.refine = change }

// refiners returns what to do to a span's chunks at once, and as they are handed over. Trails need the rows as they were decoded.
func (p *Parallel) refiners() (early, late func(*operator.Chunk) error) {
	nothing := func(*operator.Chunk) error { return nil }
	switch {
	case p.refine == nil:
		return nothing, nothing
	case slices.ContainsFunc(p.inOrder.format.fields, func(f field) bool { return f.placedByNearness || f.summed }):
		return nothing, p.refine
	}
	return p.refine, nothing
}

// Position returns the point after the rows read so far.
func (p *Parallel) Position() Position { return p.at }

// Read is Decoder.Read. The limit must not change.
func (p *Parallel) Read(limit int) (operator.Chunk, error) {
	for p.startSpans(limit); len(p.spans) > 0; p.startSpans(limit) {
		next := p.spans[0]
		if <-next.done; !next.sound || len(next.chunks) > 0 && next.chunks[0].Rows != nil && !p.inOrder.hasSameYears(next.chunks[0].Rows) {
			p.Stop()
			p.putOff()
			break
		}
		if len(next.chunks) > 0 {
			chunk := p.take(next)
			_, refine := p.refiners()
			err := refine(&chunk)
			return chunk, err
		}
		p.moveTo(next, next.after[0])
		p.spans, p.idle, p.rest = p.spans[1:], append(p.idle, next.decoder), max(p.rest-1, 2)
	}
	if p.moved {
		p.moved = false
		p.inOrder.moveTo(p.from(p.at.Offset), p.at)
	}
	chunk, err := p.inOrder.Read(limit)
	if p.at = p.inOrder.Position(); err == nil && p.refine != nil {
		err = p.refine(&chunk)
	}
	return chunk, err
}

func (p *Parallel) putOff() {
	p.guessFrom, p.rest = p.at.Offset+p.rest*p.spanBytes, min(2*p.rest, longestRest)
}

func (p *Parallel) take(s *span) operator.Chunk {
	chunk, shift := s.chunks[0], p.at.line-s.handedLine
	decoded := chunk.Filtered
	if rows := chunk.Rows; rows != nil {
		decoded += rows.Len
		rows.Origin.FirstLine += shift
		for i := range rows.Origin.Lines {
			rows.Origin.Lines[i] += shift
		}
		p.inOrder.extendTrails(rows)
	}
	if json, ok := p.inOrder.parser.(*jsonParser); ok && decoded > 0 {
		json.countRows(decoded)
		chunk.Warnings = p.inOrder.takeWarnings()
	}
	p.moveTo(s, s.after[0])
	s.chunks[0], s.chunks, s.after = operator.Chunk{}, s.chunks[1:], s.after[1:]
	return chunk
}

// moveTo follows a span to one of its own positions.
func (p *Parallel) moveTo(s *span, to Position) {
	to.line, s.handedLine = p.at.line+to.line-s.handedLine, to.line
	// The span started with the trails of an earlier point.
	to.trails = p.inOrder.storeTrails()
	p.at, p.moved = to, true
}

func (p *Parallel) startSpans(limit int) {
	if p.at.Offset < p.guessFrom || p.at.mark == unknownMark || p.inOrder.in.transcoder != nil || p.at.afterCR || p.at.elementsRead > 0 || p.inOrder.failure != nil {
		return
	}
	// One more than the cores keeps them busy while the first is handed over.
	for cores := min(p.cores(), mostSpans); cores > 1 && len(p.spans) <= cores; {
		s := &span{from: p.at, done: make(chan struct{})}
		if last := len(p.spans) - 1; last >= 0 {
			s.from = p.spans[last].from
			s.from.Offset = p.spans[last].end
		}
		s.handedLine = s.from.line
		// The end of the file has rules of its own.
		if s.from.Offset+2*p.spanBytes > p.size {
			return
		}
		if s.end, s.decoder = p.cutAfter(s.from.Offset+p.spanBytes), p.helper(); s.end < 0 || s.decoder == nil {
			if len(p.spans) == 0 {
				p.putOff()
			}
			return
		}
		p.spans = append(p.spans, s)
		refine, _ := p.refiners()
		go s.decode(io.NewSectionReader(p.file, s.from.Offset, s.end-s.from.Offset), limit, refine)
	}
}

// cutAfter returns the likely start of a row soon after an offset, or -1.
func (p *Parallel) cutAfter(offset int64) int64 {
	var text [4 << 10]byte
	for at := offset; at < offset+p.spanBytes/2; at += int64(len(text)) {
		// Reading in order will meet any error again.
		n, _ := p.file.ReadAt(text[:min(int64(len(text)), p.spanBytes/2)], at)
		if i := p.inOrder.format.rowStart.cut(text[:n]); i >= 0 {
			return at + int64(i)
		}
	}
	return -1
}

// helper returns a decoder that will not repeat a warning that has been given, or nil.
func (p *Parallel) helper() *Decoder {
	if last := len(p.idle) - 1; last >= 0 {
		d := p.idle[last]
		p.idle = p.idle[:last]
		return d
	}
	d, err := p.openDecoder(p.inOrder.format, p.inOrder.name)
	if err != nil {
		return nil
	}
	d.warned = maps.Clone(p.inOrder.warned)
	for i, known := range p.inOrder.columns {
		d.columns[i].warnedUnit = known.warnedUnit
	}
	if json, ok := d.parser.(*jsonParser); ok {
		json.rowsSeen = rowsBeforeAbsence
	}
	return d
}

// Stop waits for the work in the background, and drops it.
func (p *Parallel) Stop() {
	for _, s := range p.spans {
		<-s.done
	}
	p.spans, p.idle = nil, nil
}

func (s *span) decode(text io.Reader, limit int, refine func(*operator.Chunk) error) {
	defer close(s.done)
	// Reading in order will meet a panic again, where the runtime can report it.
	defer func() { _ = recover() }()
	d, warned := s.decoder, len(s.decoder.warned)
	d.moveTo(io.MultiReader(text, &spanEnd{endsRow: d.format.RowTimeout() > 0}), s.from)
	d.usedTrails = false
	for held := 0; held < mostSpanMemory; {
		chunk, err := d.Read(limit)
		if chunk.Rows != nil {
			held += chunk.Rows.Size()
		}
		if chunk.Errors != nil || len(chunk.Warnings) > 0 || len(d.warned) > warned || d.usedTrails {
			return
		}
		reached, counts := d.Position(), chunk.Rows != nil || chunk.PassedOver > 0
		if reached.marksSeen != s.from.marksSeen || reached.keys != s.from.keys {
			return
		}
		if counts {
			if refine(&chunk) != nil {
				return
			}
			s.chunks = append(s.chunks, chunk)
		}
		if counts || err != nil {
			s.after = append(s.after, reached)
		}
		if err != nil {
			s.sound = errors.Is(err, errSpanEnd) && reached.Offset == s.end && reached.dialect == s.from.dialect && !reached.afterCR
			return
		}
	}
}

// spanEnd follows a span's text.
type spanEnd struct {
	// endsRow is set until the decoder has been told that no line continues its last row.
	endsRow bool
}

func (e *spanEnd) Read([]byte) (int, error) {
	if e.endsRow {
		e.endsRow = false
		return 0, ErrStill
	}
	return 0, errSpanEnd
}
