package starter

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tidemark/tidemark/batch"
	sources "github.com/tidemark/tidemark/operators/source"
)

var (
	// reservedNames mean something in an expression, in YAML or in a window's result.
	reservedNames = strings.Fields("true false nil null and or not in matches contains startsWith endsWith let if else window_start window_end revision firing ingestion")
	notInName     = regexp.MustCompile(`[^\pL\p{Nd}_]+`)
	wordStart     = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)

	codeWords   = strings.Fields("id uuid zip postcode phone tel code sku version account ip pid tid port seq index no nr")
	spanWords   = strings.Fields("duration elapsed length pace lap latency response wait cpu took spent delta diff taken")
	amountWords = strings.Fields("bytes size amount count total sum price value volume population balance offset counter sequence serial number num position hash")
	placeWords  = strings.Fields("lat lon lng latitude longitude year month day hour minute week status connection")
	entityWords = strings.Fields("key device sensor host machine station service symbol store shop customer user account tenant status level")
	kindWords   = strings.Fields("id type kind category region country city name method event program")
)

// longestName is in bytes.
const longestName = 256

// hasRoom keeps a few places beyond a limit for fields that may be the time.
func hasRoom(fields, most int, label string) bool {
	return fields < most || fields < most+20 && (&field{label: label}).hasWord(timeWords)
}

// nameColumns gives the fields names that need no quoting in an expression.
func nameColumns(fields []*field) {
	taken := map[string]bool{}
	// A name that is fine as it is keeps its claim against one that had to be changed.
	for _, asIs := range []bool{true, false} {
		for _, f := range fields {
			name := plainName(f.label)
			// Under another name it would need a from, which would mean the file's own name.
			if sources.IsFileAttribute(f.from) {
				name = f.from
			}
			if (name == f.label) == asIs {
				f.name = unusedName(name, taken)
			}
		}
	}
}

func plainName(label string) string {
	name := []rune(label)
	if notInName.MatchString(label) {
		name = []rune(strings.ToLower(strings.Trim(notInName.ReplaceAllString(label, "_"), "_")))
		name = slices.DeleteFunc(name, func(r rune) bool { return notInName.MatchString(string(r)) })
	}
	name = name[:min(len(name), 64)]
	switch {
	case len(name) == 0:
		return "column"
	case unicode.IsDigit(name[0]):
		return "column_" + string(name)
	case slices.ContainsFunc(reservedNames, func(reserved string) bool { return strings.EqualFold(reserved, string(name)) }):
		return string(name) + "_"
	}
	return string(name)
}

func unusedName(wanted string, taken map[string]bool) string {
	name := wanted
	for n := 2; taken[name]; n++ {
		name = fmt.Sprint(wanted, "_", n)
	}
	taken[name] = true
	return name
}

// wordsOf cuts "S.Device.ID" and "deviceId" into at least one word in lower case.
func wordsOf(label string) []string {
	spaced := notInName.ReplaceAllString(wordStart.ReplaceAllString(label, "${1}_$2"), "_")
	return strings.Split(strings.Trim(strings.ToLower(spaced), "_"), "_")
}

func (f *field) hasWord(words []string) bool {
	return !f.anonymous && slices.ContainsFunc(wordsOf(f.label), func(word string) bool { return slices.Contains(words, word) })
}

// chooseKeyAndValue picks a field that sorts the rows into some groups, and a number worth averaging.
func (d *draft) chooseKeyAndValue() {
	best := 0
	for _, f := range d.fields {
		if score := f.keyScore(d.spread.timed()); score > best && !f.inTime && !f.shortened && (d.pattern == "" || f.label != "message") {
			d.key, best = f, score
		}
	}
	for _, f := range d.fields {
		chosen, _ := batch.ParseType(f.typeName)
		hasFractions := chosen == batch.Float || chosen.Kind() == batch.KindDecimal && !f.isLongInteger()
		measures := (chosen == batch.Int || hasFractions) && len(f.distinct) > 1 && !f.hasWord(codeWords) && !f.hasWord(placeWords)
		if measures && f != d.key && !sources.IsFileAttribute(f.name) && !f.inUnit[0].countsByOne() && (d.value == nil || d.value.typeName == "int" && hasFractions) {
			d.value = f
		}
	}
}

func (f *field) keyScore(rows int) int {
	groups, named := len(f.distinct), 0
	switch {
	case f.hasWord(entityWords):
		named = 2
	case f.hasWord(kindWords):
		named = 1
	}
	switch {
	case groups < 2 || groups > mostDistinct || groups >= f.values || f.values*2 < rows:
		return 0
	case f.typeName != "string" && (f.typeName != "int" && !f.isLongInteger() || named == 0):
		return 0
	case groups > 50:
		return named
	}
	return 2 + named
}
