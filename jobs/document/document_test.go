package document

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

var testEnv = map[string]string{"OUT": "/tmp/o", "EMPTY": "", "EVIL": "x, b: [1}\n# \"${OUT}"}

// show writes a tree on one line, with each fault's place and message.
func show(d *Document, n *Node) string {
	var parts []string
	switch n.Kind {
	case Null:
		return "null"
	case Invalid:
		return "<" + headline(d.Report(Problem{n.Offset, n.Err})) + ">"
	case List:
		for _, item := range n.Items {
			parts = append(parts, show(d, item))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case Mapping:
		for _, entry := range n.Entries {
			parts = append(parts, entry.Key.Text+"="+show(d, entry.Value))
		}
		return "{" + strings.Join(parts, " ") + "}"
	default:
		return "‹" + n.Text + "›"
	}
}

func headline(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return strings.TrimPrefix(line, "f:")
}

func read(text string) string {
	d, err := Parse("f", []byte(text), testEnv)
	if err != nil {
		return headline(err)
	}
	return show(d, d.Root)
}

func check(t *testing.T, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		if got := read(c[0]); got != c[1] {
			t.Errorf("%.200q\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestValuesKeepTheirWrittenText(t *testing.T) {
	check(t, [][2]string{
		{"n: [no, 1e3, 007, 2024-01-01, 0x1F, 1.50, .inf, True, -2s]", "{n=[‹no› ‹1e3› ‹007› ‹2024-01-01› ‹0x1F› ‹1.50› ‹.inf› ‹True› ‹-2s›]}"},
		{"{007: a, null: b, 1e3: c}", "{007=‹a› null=‹b› 1e3=‹c›}"},
		{"a:\nb: ~\nc: ''\nd: !!str null", "{a=null b=null c=‹› d=‹null›}"},
		{"a: |\n  x, !y # z\n  q\tr\nb: >-\n  p\n  q\nc: x\n  y", "{a=‹x, !y # z\nq\tr\n› b=‹p q› c=‹x y›}"},
		{"a:\tx\ty\t\nb: \"\t\"\nc: ['\t',\t\"x\t y z\", d]\n\t\ne: 1", "{a=‹x\ty› b=‹\t› c=[‹\t› ‹x\t y z› ‹d›] e=‹1›}"},
		{"{\n\t\"a\": 1,\n\t\"b\":\"\\ud83d\\ude00\\/\",\"c\":[\"x\",{\"d\":null}]\n}", "{a=‹1› b=‹😀/› c=[‹x› {d=null}]}"},
		{"{a: bob's, b: al's, c: 'it''s, ok', d: s3://x/y}", "{a=‹bob's› b=‹al's› c=‹it's, ok› d=‹s3://x/y›}"},
		{"a: f(x, y) in [1, 2] # why (not)\nb: x ?? 0", "{a=‹f(x, y) in [1, 2]› b=‹x ?? 0›}"},
		{"{a: {b: f(x}}", "{a={b=‹f(x›}}"},
		{"a: # note\n  - b: 1 # it's\n    'c d': [2, # two\n      3]", "{a=[{b=‹1› c d=[‹2› ‹3›]}]}"},
		{"a: [\"\\U000F0000\", \U000F0001]", "{a=[‹\U000F0000› ‹\U000F0001›]}"},
		{`a: "\U000F0000${OUT}"`, "{a=‹\U000F0000/tmp/o›}"},
		{"%YAML 1.2\n---\n---\na: 1\n...\n---\n", "{a=‹1›}"},
	})
}

func TestEncodings(t *testing.T) {
	const text, want = "a: é\r\nb: |\r\n  x\r\n", "{a=‹é› b=‹x\n›}"
	cases := [][2]string{
		{text, want}, {"\uFEFF" + text, want}, {strings.ReplaceAll(text, "\n", ""), want},
		{"a: 1 # caf\xe9", "{a=‹1›}"},
		{"a: caf\xe9", "{a=<1:7: this character is not UTF-8 text; save the job file as UTF-8>}"},
	}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		for _, mark := range []unicode.BOMPolicy{unicode.UseBOM, unicode.IgnoreBOM} {
			encoded, err := unicode.UTF16(order, mark).NewEncoder().String(text)
			if err != nil {
				t.Fatal(err)
			}
			cases = append(cases, [2]string{encoded, want})
		}
	}
	check(t, cases)
}

func TestVariables(t *testing.T) {
	const malformed = "this is not a variable; write ${NAME} or ${NAME:-default}, with no braces in the default, or $${ for a literal ${"
	check(t, [][2]string{
		{"{a: ${OUT}/x, b: [${NO:-1, 2}, '${OUT}'], c: ${EMPTY:-d}, e: ${EMPTY}}", "{a=‹/tmp/o/x› b=[‹1, 2› ‹/tmp/o›] c=‹d› e=‹›}"},
		{"{a: ${EVIL}}", "{a=‹" + testEnv["EVIL"] + "›}"},
		{"{a: $${OUT}, b: '$${', c: $key, d: $$} # ${NO} ${", "{a=‹${OUT}› b=‹${› c=‹$key› d=‹$$›}"},
		{"a: |\n  ${OUT} # ${NO:-null}", "{a=‹/tmp/o # null›}"},
		{"{a: ${OUT}, é: x${NO}}", "{a=‹/tmp/o› é=<1:17: the environment variable NO is not set; set it, give a default with ${NO:-default}, or write $${ for a literal ${>}"},
		{"{a: ${1}, b: ${A:-${OUT}}, c: '${A'}", "{a=<1:5: " + malformed + "> b=<1:14: " + malformed + "> c=<1:32: " + malformed + ">}"},
	})
	check(t, [][2]string{
		{`{a: ${NO:-it's "x", #1: [\d]} > 3, b: "${NO:-"\d"}", c: '${NO:-'}', d: "\x24{OUT}"}`, `{a=‹it's "x", #1: [\d] > 3› b=‹"\d"› c=‹'› d=‹${OUT}›}`},
		{"{a: [${NO:-h}:${NO:-9}, ${OUT}*.csv, ${OUT}#1, $$${OUT}]}", "{a=[‹h:9› ‹/tmp/o*.csv› ‹/tmp/o#1› ‹$${OUT}›]}"},
		{"a: &k ${NO:-~}\nb: ${NO:-*k}\n${NO:-<<}: {c: *k}\n${OUT}: ${NO:-- x}", "{a=‹~› b=‹*k› <<={c=‹~›} /tmp/o=‹- x›}"},
		{"{a: 1, ${NO:-a}: 2}", `{a=<1:8: "a" is given twice; remove one>}`},
		{"a: >-\n  x ${NO:-y } \n", "{a=‹x y ›}"},
	})
	got := Variables([]byte("a: ${B} $${C} # ${D}\ne: [\"# ${A:-x}\", ${B}]"))
	if want := []string{"A", "B"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnchors(t *testing.T) {
	check(t, [][2]string{
		{"a: &k {x: 1, y: 2}\nb: {y: 3, <<: *k}\nc: {<<: [{x: 4}, *k], y: 5}\nd: *k", "{a={x=‹1› y=‹2›} b={y=‹3› x=‹1›} c={x=‹4› y=‹5›} d={x=‹1› y=‹2›}}"},
		{"a: &k\n  x: 1\nb:\n  <<: *k\n  z: 2", "{a={x=‹1›} b={x=‹1› z=‹2›}}"},
		{"a: &common 1\nb: *comon", "{a=‹1› b=<2:4: YAML takes *comon for an alias, and no anchor has that name; did you mean *common?>}"},
		{"a: &k [*k]", `{a=[<1:8: YAML takes *k for an alias, and no anchor has that name; define &k above, or quote the whole value: "*k">]}`},
		{"a: {<<: 1}", "{a=<1:9: << merges only mappings; give it an alias of one, such as <<: *defaults>}"},
		{"a: 1\nb: 2\na: 3", `{a=<3:1: "a" is given twice; remove one> b=‹2›}`},
	})
}

func TestUnquotedValuesThatYAMLWouldMisread(t *testing.T) {
	const leading, quoted = "YAML gives a leading %s a meaning of its own", "YAML ends a value that starts with a quote at the closing quote"
	const comment = "YAML takes the # in this value for the start of a comment"
	for _, c := range []struct {
		flow                  bool
		value, cause, written string
	}{
		{true, "min_by(x, y)", `YAML cuts this value at the ","`, `"min_by(x, y)"`},
		{true, "timestamp(%d, %b)", `YAML cuts this value at the ","`, `"timestamp(%d, %b)"`},
		{true, `x == "a, b"`, `YAML cuts this value at the ","`, `'x == "a, b"'`},
		{true, "x in [1, 2]", `YAML cuts this value at the "["`, `"x in [1, 2]"`},
		{true, "f(${OUT}, y)", `YAML cuts this value at the ","`, `"f(${OUT}, y)"`},
		{true, "decimal(12,2)", `YAML cuts this value at the ","`, `"decimal(12,2)"`},
		{true, "map<string, int>", `YAML cuts this value at the ","`, `"map<string, int>"`},
		{true, "list<struct<a: decimal(9,2), b: date>>", `YAML cuts this value at the ","`, `"list<struct<a: decimal(9,2), b: date>>"`},
		{false, "struct<a: int, b: date>", `YAML cuts this value at the ":"`, `"struct<a: int, b: date>"`},
		{true, "!ok", fmt.Sprintf(leading, "!"), `"!ok"`},
		{true, "*.csv", fmt.Sprintf(leading, "*"), `"*.csv"`},
		{true, "'x' == y", quoted, `"'x' == y"`},
		{false, "!ok", fmt.Sprintf(leading, "!"), `"!ok"`},
		{false, "! ok", fmt.Sprintf(leading, "!"), `"! ok"`},
		{false, "!(x > 1) && y", fmt.Sprintf(leading, "!"), `"!(x > 1) && y"`},
		{false, "*x > 1", fmt.Sprintf(leading, "*"), `"*x > 1"`},
		{false, "&& y", fmt.Sprintf(leading, "&"), `"&& y"`},
		{false, "`a b` > 1", fmt.Sprintf(leading, "`"), "\"`a b` > 1\""},
		{false, "x ? b : c", `YAML cuts this value at the ":"`, `"x ? b : c"`},
		{false, `x == "a: b"`, `YAML cuts this value at the ":"`, `'x == "a: b"'`},
		{false, `"x" == 'y'`, quoted, `'"x" == ''y'''`},
		{false, `x == "a #b"`, comment, `'x == "a #b"'`},
		{false, "any(xs, # > 1)", comment, `"any(xs, # > 1)"`},
		{false, "[x] == y", "YAML takes a leading [ for a list", `"[x] == y"`},
	} {
		text := " a: " + c.value + "\n b: 1"
		if c.flow {
			text = "{a: " + c.value + ", b: 1}"
		}
		check(t, [][2]string{{text, fmt.Sprintf("{a=<1:5: %s; quote the whole value: %s> b=‹1›}", c.cause, c.written)}})
		if got := read("{a: " + c.written + "}"); !strings.HasPrefix(got, "{a=‹") {
			t.Errorf("the remedy for %s gives %s", c.value, got)
		}
	}
}

func TestFilesWithNoStructure(t *testing.T) {
	const empty = "1:1: the file is empty; a job needs a list of operators, from a source to a sink"
	const deep = "values are nested more than 64 deep; no setting needs that, so check the brackets and indentation"
	bomb, stairs := "a0: &a0 [x, x]\n", ""
	for i := range 80 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
		stairs += strings.Repeat(" ", i) + "a:\n"
	}
	check(t, [][2]string{
		{"", empty},
		{"# nothing\n---\n", empty},
		{"a: 1\n---\nb: 2", "2:1: a second YAML document starts here; keep one job in each file"},
		{"a:\n\tb: 1", "2:1: this line is indented with a tab, which YAML does not allow; indent with spaces"},
		{"a:\n  b: 1\n  \tc: 1", "3:3: this line is indented with a tab, which YAML does not allow; indent with spaces"},
		{"a: {b: 1\nc: 2", "1:4: this { is never closed; add the missing }"},
		{"a:\u00A01\nb: 2", "1:3: this is a no-break space, which YAML does not count as a space; replace it with an ordinary one"},
		{"a: {b: [1}", "1:8: this [ is never closed; add the missing ]"},
		{"- {a: 1\n- {b: 2}", "1:3: this { is never closed; add the missing }"},
		{"a: {b: x\n    c: y}", "2:6: not valid YAML: a comma or a } should come here; add the missing comma, or quote the value before it"},
		{"a: {b: # later\n    c: y}", "2:6: not valid YAML: a comma or a } should come here; add the missing comma, or quote the value before it"},
		{"a: - b", "1:4: not valid YAML: a list or a mapping cannot start here; start it on a line of its own, or quote the value"},
		{"a:\n    b: [1]\n  c: 2", "3:3: not valid YAML: this line fits none of the lists and mappings above it; check the indentation here and on the line before"},
		{"a: 1\nb 2", "2:1: not valid YAML: a key should start here; check the indentation, and that each key ends with a colon and a space"},
		{strings.Repeat("\x01", MaxBytes), "1:1: the file is not text, or has too many variables; check that it is the job file"},
		{"a: 1\nb: 'x\nc: 2", "2:4: this quote is never closed; add the closing quote"},
		{`a: "\d+"`, "1:4: within double quotes a backslash starts an escape, and this text has one that YAML does not know; use single quotes"},
		{`{"a": "x" "b": 1}`, "1:11: not valid YAML: a comma or a } should come here; add the missing comma, or quote the value before it"},
		{"a: x\n b: 1", "1:4: not valid YAML: this value runs on into a key; check the indentation here and on the next line, and that each key ends with a colon and a space"},
		{strings.Repeat("[", 10_000), "1:65: " + deep},
		{strings.Repeat("- ", 10_000), "1:129: " + deep},
		{stairs, "65:65: " + deep},
		{bomb, "16:18: aliases expand the file to more than 200000 values; use fewer aliases within anchors"},
		{strings.Repeat("a: 1\n", 20_000), "1:1: the file holds too many values for a job; use globs for long lists of files, or split the job"},
		{strings.Repeat("#", MaxBytes+1), " the file is larger than 1 MiB, too large for a job; check that it is the job file and not its data"},
	})
}

func TestExcerptOfALongLine(t *testing.T) {
	padding := strings.Repeat("x", 200)
	d, err := Parse("f", []byte("["+padding+",\t\"世\\n\", here, "+padding+"]"), nil)
	if err != nil {
		t.Fatal(err)
	}
	want := "f:1:211: bad\n  ..." + padding[:91] + `, "世\n", here, ` + padding[:94] + "...\n" + strings.Repeat(" ", 106) + "^"
	if got := d.Report(d.Root.Items[2].Errorf("bad")).Error(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
