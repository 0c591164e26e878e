package javaregex

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode"
)

type span struct{ low, high rune }

// set has spans that rise and do not touch.
type set []span

// spans takes the first and the last character of each.
func spans(pairs string) (chars set) {
	for pair := range slices.Chunk([]rune(pairs), 2) {
		chars = append(chars, span{pair[0], pair[1]})
	}
	return union(chars)
}

func union(parts ...set) (merged set) {
	all := slices.Concat(parts...)
	slices.SortFunc(all, func(a, b span) int { return cmp.Compare(a.low, b.low) })
	for _, next := range all {
		if last := len(merged) - 1; last >= 0 && next.low <= merged[last].high+1 {
			merged[last].high = max(merged[last].high, next.high)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

func (s set) negated() (others set) {
	var low rune
	for _, each := range append(slices.Clip(s), span{unicode.MaxRune + 1, 0}) {
		if low < each.low {
			others = append(others, span{low, each.low - 1})
		}
		low = each.high + 1
	}
	return others
}

func (s set) has(char rune) bool {
	i := sort.Search(len(s), func(i int) bool { return s[i].high >= char })
	return i < len(s) && s[i].low <= char
}

func tables(all ...*unicode.RangeTable) (chars set) {
	add := func(low, high, stride rune) {
		for ; stride > 1 && low < high; low += stride {
			chars = append(chars, span{low, low})
		}
		chars = append(chars, span{low, high})
	}
	for _, table := range all {
		for _, r := range table.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	return union(chars)
}

// folded gives a range of characters, in any case if the flags say so. Without (?u) only ASCII has cases.
func (p *parser) folded(low, high rune) set {
	chars, last := set{{low, high}}, rune(unicode.MaxASCII)
	if !p.ignoreCase {
		return chars
	}
	if p.unicodeCase {
		last = rune(unicode.CaseRanges[len(unicode.CaseRanges)-1].Hi)
	}
	for char := low; char <= min(high, last); char++ {
		for other := unicode.SimpleFold(char); other != char; other = unicode.SimpleFold(other) {
			if other <= last {
				chars = append(chars, span{other, other})
			}
		}
	}
	return union(chars)
}

var (
	lineEnds        = spans("\n\n\r\r\u0085\u0085\u2028\u2029")
	verticalSpace   = spans("\n\r\u0085\u0085\u2028\u2029")
	horizontalSpace = spans("\t\t  \u00a0\u00a0\u1680\u1680\u180e\u180e\u2000\u200a\u202f\u202f\u205f\u205f\u3000\u3000")

	asciiClasses = map[string]string{
		"Lower": "az", "Upper": "AZ", "ASCII": "\x00\x7f", "Alpha": "azAZ", "Digit": "09", "Alnum": "azAZ09", "Punct": "!/:@[`{~",
		"Graph": "!~", "Print": " ~", "Blank": "  \t\t", "Cntrl": "\x00\x1f\x7f\x7f", "XDigit": "09afAF", "Space": "  \t\r", "Word": "azAZ09__",
	}
)

// unicodeClasses has the names that may follow Is, in upper case and without underscores.
var unicodeClasses = sync.OnceValue(func() map[string]set {
	lower, upper := tables(unicode.Ll, unicode.Other_Lowercase), tables(unicode.Lu, unicode.Other_Uppercase)
	alphabetic, digit := union(lower, upper, tables(unicode.L, unicode.Nl, unicode.Other_Alphabetic)), tables(unicode.Nd)
	return map[string]set{
		"LOWER": lower, "LOWERCASE": lower, "UPPER": upper, "UPPERCASE": upper, "TITLECASE": tables(unicode.Lt),
		"ALPHA": alphabetic, "ALPHABETIC": alphabetic, "LETTER": tables(unicode.L), "IDEOGRAPHIC": tables(unicode.Ideographic),
		"DIGIT": digit, "ALNUM": union(alphabetic, digit), "LETTERORDIGIT": tables(unicode.L, unicode.Nd),
		"WORD":  union(alphabetic, digit, tables(unicode.M, unicode.Pc, unicode.Join_Control)),
		"PUNCT": tables(unicode.P), "PUNCTUATION": tables(unicode.P), "CNTRL": tables(unicode.Cc), "CONTROL": tables(unicode.Cc),
		"SPACE": tables(unicode.White_Space), "WHITESPACE": tables(unicode.White_Space), "ASCII": spans(asciiClasses["ASCII"]),
	}
})

func (p *parser) posix(name string) set {
	switch {
	case p.unicodeClasses:
		return p.property("Is" + name)
	case p.ignoreCase && (name == "Lower" || name == "Upper"):
		name = "Alpha"
	}
	return spans(asciiClasses[name])
}

var javaClasses = strings.Fields("javaLowerCase javaUpperCase javaTitleCase javaAlphabetic javaIdeographic javaLetter javaDigit javaLetterOrDigit")

// property gives the characters of \p{name}.
func (p *parser) property(written string) set {
	if _, isPosix := asciiClasses[written]; isPosix && written != "Word" {
		return p.posix(written)
	}
	name, prefixed := written, false
	for _, prefix := range []string{"Is", "script=", "sc=", "general_category=", "gc="} {
		if rest, found := strings.CutPrefix(written, prefix); found {
			name, prefixed = rest, true
		}
	}
	if slices.Contains(javaClasses, name) {
		name, prefixed = strings.TrimPrefix(name, "java"), true
	}
	if p.ignoreCase && (name == "Lu" || name == "Ll" || name == "Lt") {
		name = "LC"
	}
	if table := unicode.Categories[name]; table != nil {
		return tables(table)
	}
	key, classes := strings.ToUpper(strings.ReplaceAll(name, "_", "")), unicodeClasses()
	if chars, known := classes[key]; known && prefixed {
		if p.ignoreCase && slices.Contains([]string{"LOWER", "UPPER", "TITLE"}, strings.TrimSuffix(key, "CASE")) {
			return union(classes["LOWER"], classes["UPPER"], classes["TITLECASE"])
		}
		return chars
	}
	for script, table := range unicode.Scripts {
		if prefixed && strings.EqualFold(script, name) {
			return tables(table)
		}
	}
	unsupported(`\p{`+written+`}`, `write a category such as \p{Lu}, a script such as \p{IsHan}, or a range such as [\u4e00-\u9fff]`)
	return nil
}
