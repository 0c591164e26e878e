package starter

import (
	"slices"

	"github.com/tidemark/tidemark/operators/format"
)

// valuesThatProposeLayouts is how many of a field's first values are compared with every stamp.
const valuesThatProposeLayouts = 3

// trial is the reading of a field's values in one layout.
type trial struct {
	*stamp
	layout   string
	cells    *format.Cells
	supplied supplement
	// read follows the values that fit, in seconds.
	read course
	// lostZeros is set once a value has fitted only with a leading zero.
	lostZeros bool
}

// supplement goes before a time that lacks a part.
type supplement struct{ layout, text string }

// leapYear has every date, so that a layout with no year is judged by itself.
var leapYear = supplement{"%Y ", "2024 "}

func (f *field) tryLayouts(j *judge, text string) {
	if f.values <= valuesThatProposeLayouts {
		f.proposeLayouts(j, text)
	}
	f.trials = slices.DeleteFunc(f.trials, func(t *trial) bool { return isHopeless(f.values-t.read.values, f.values) })
	for _, t := range f.trials {
		padded := t.padded(text)
		if t.lengthAt(padded) != len(padded) {
			continue
		}
		value, err := t.cells.Parse(0, []byte(t.supplied.text+padded))
		if err != nil {
			continue
		}
		// Any eight digits are a date in some century.
		if seconds := float64(value.Ints[0]) / 1e6; t.digits == 0 || seconds >= -70*secondsInYear && seconds <= latestLikely {
			t.read.add(seconds)
			t.lostZeros = t.lostZeros || padded != text
		}
	}
}

func (f *field) proposeLayouts(j *judge, text string) {
	for _, s := range stamps() {
		if padded := s.padded(text); len(s.layouts) == 0 || s.lengthAt(padded) != len(padded) || slices.ContainsFunc(f.trials, func(t *trial) bool { return t.stamp == s }) {
			continue
		}
		var supplied supplement
		if s.precision == yearless {
			supplied = leapYear
		}
		for _, layout := range s.layouts {
			if cells, err := j.newCells(reader{typeName: layoutType(supplied.layout + layout)}); err == nil {
				f.trials = append(f.trials, &trial{stamp: s, layout: layout, cells: cells, supplied: supplied})
			}
		}
	}
}

func layoutType(layout string) string { return "timestamp(" + layout + ")" }

// likelyLayouts returns the layout that a field is in, or several if its values leave that open.
func (f *field) likelyLayouts(lenient bool) []*trial {
	var fitting []*trial
	for _, t := range f.trials {
		switch misfits := f.values - t.read.values; {
		case misfits > 0 && (!lenient || !f.isFew(misfits)):
		case len(fitting) == 0 || t.read.values > fitting[0].read.values:
			fitting = []*trial{t}
		case t.read.values == fitting[0].read.values:
			fitting = append(fitting, t)
		}
	}
	if len(fitting) < 2 {
		return fitting
	}
	// 202603011000 is not a time in 2020, nor are its digits a date with the year last.
	if at := slices.IndexFunc(fitting, func(t *trial) bool { return t.layout[:2] == "%Y" && !t.lostZeros }); at >= 0 {
		return fitting[at : at+1]
	}
	usual, others := fitting[0], fitting[1:]
	tighter := slices.IndexFunc(others, func(t *trial) bool { return 10*(t.read.span()+secondsInDay) < usual.read.span() })
	recent := slices.ContainsFunc(others, func(t *trial) bool { return t.read.yearsAgo() < 5 && !t.read.isFarAhead() })
	switch {
	case usual.precision == yearless && tighter >= 0:
		return others[tighter : tighter+1]
	case usual.precision == yearless,
		usual.layout == usual.layouts[0] && tighter < 0 && !usual.read.isFarAhead() && (usual.read.yearsAgo() < 15 || !recent),
		!slices.ContainsFunc(others, func(t *trial) bool { return t.read != usual.read }):
		return fitting[:1]
	}
	return fitting
}
