package connector

import (
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
	"github.com/tidemark/tidemark/operator"
)

// use is what a table is used for.
type use uint8

const (
	reading use = 1 << iota
	writing
)

// options reads a table's options for one use. Whoever makes the operator asks for those that it
// honours, and finish refuses any other that would make a difference, so none is ever passed over unseen.
type options struct {
	table *Table
	use   use
	// connector is in lower case, unless it names own.
	connector string
	// own is set if the connector is one of tidemark's operators, whose settings are then the options.
	own *operator.Definition
	// prefix is put before each key, as "value.csv." is for a format's.
	prefix string
	known  map[string]knownOption
	asked  map[string]bool
}

// openOptions finds the connector, and checks each option's key and the type of its value.
func openOptions(s *scalar.Session, t *Table, u use) *options {
	o := &options{table: t, use: u, known: map[string]knownOption{}, asked: map[string]bool{}}
	o.learn("", commonOptions)
	if o.findConnector(s); o.own != nil {
		return o
	}
	o.learn("", flinkConnectors[o.connector].options)
	for _, key := range []string{"format", "value.format", "key.format"} {
		if _, takes := o.known[key]; takes && o.find(key) != nil {
			o.learn(o.formatPrefix(key), flinkFormats[o.formatName(key)])
		}
	}
	for _, option := range t.Options {
		o.check(option)
	}
	return o
}

func (o *options) learn(prefix string, known []knownOption) {
	for _, option := range known {
		o.known[prefix+option.key] = option
	}
}

// describe finds a key as it is, or with a * in place of its middle or its end.
func (o *options) describe(key string) (knownOption, bool) {
	best, found := o.known[key]
	if found {
		return best, true
	}
	for pattern, option := range o.known {
		before, after, isPattern := strings.Cut(pattern, "*")
		if rest, starts := strings.CutPrefix(key, before); isPattern && starts && strings.HasSuffix(rest, after) && (!found || len(option.key) > len(best.key)) {
			best, found = option, true
		}
	}
	return best, found
}

func (o *options) check(option syntax.Option) {
	key := option.Key.Text
	known, found := o.describe(key)
	if found && !strings.HasSuffix(known.key, "*") {
		known.check(option.Value)
		return
	}
	if !found {
		o.checkHeaderOption(option)
	}
	// Keys are compared without the start that they share, which would make them all seem alike.
	shared := ""
	for pattern := range o.known {
		if start, isOpen := strings.CutSuffix(pattern, "*"); isOpen && strings.HasPrefix(key, start) && len(start) > len(shared) {
			shared = start
		}
	}
	keys := o.keysLike(key, shared)
	switch closest, near := suggest.Closest(key[len(shared):], keys); {
	case near:
		syntax.Fail(option.Key.At, "the connector %s has no option '%s'; did you mean '%s'?", o.connector, key, shared+closest)
	case !found:
		o.checkFormatOf(option)
		syntax.Fail(option.Key.At, "the connector %s has no option '%s'; %s", o.connector, key, suggest.Remedy(key, keys))
	}
}

// keysLike lists, without it, the keys that have a start. A * within one is filled in from the given key.
func (o *options) keysLike(key, start string) (keys []string) {
	for pattern := range o.known {
		if before, after, isPattern := strings.Cut(pattern, "*"); isPattern && after == "" {
			continue
		} else if rest, starts := strings.CutPrefix(key, before); isPattern && starts {
			pattern = before + rest[:max(0, strings.LastIndexByte(rest, '.'))] + after
		}
		if rest, starts := strings.CutPrefix(pattern, start); starts {
			keys = append(keys, rest)
		}
	}
	slices.Sort(keys)
	return keys
}

func (o *options) find(key string) *syntax.Option {
	if i := slices.IndexFunc(o.table.Options, func(option syntax.Option) bool { return option.Key.Text == key }); i >= 0 {
		return &o.table.Options[i]
	}
	return nil
}

// has reports whether the table gives an option. It does not count as honouring it.
func (o *options) has(key string) bool { return o.find(o.prefix+key) != nil }

// value returns an option as it is given, or else Flink's default at the table's place.
func (o *options) value(key string) syntax.Name {
	key = o.prefix + key
	o.asked[key] = true
	if option := o.find(key); option != nil {
		return option.Value
	}
	known, _ := o.describe(key)
	return syntax.Name{At: o.table.At, Text: known.usual}
}

// need is value for an option that has no default. The example is of a value.
func (o *options) need(key, example string) syntax.Name {
	if !o.has(key) {
		syntax.Fail(o.table.At, "%s lacks the option '%s'; add it, as in '%[2]s' = '%s'", o.table.Name, o.prefix+key, example)
	}
	return o.value(key)
}

// setting makes a setting's value, whose faults are then shown at an option's place.
func (o *options) setting(key, text string) *document.Node {
	return document.NewScalar(o.value(key).At, text)
}

// under lists the given keys that have a start.
func (o *options) under(start string) (keys []string) {
	for _, option := range o.table.Options {
		if key, starts := strings.CutPrefix(option.Key.Text, o.prefix); starts && strings.HasPrefix(key, start) {
			keys = append(keys, key)
		}
	}
	return keys
}

// refuse fails if the table gives an option, with another value than its default.
func (o *options) refuse(key, remedy string) {
	known, _ := o.describe(o.prefix + key)
	if option := o.find(o.prefix + key); option != nil && (known.usual == "" || !strings.EqualFold(option.Value.Text, known.usual)) {
		syntax.Unsupported(option.Key.At, "the option '"+option.Key.Text+"'", remedy)
	}
}

// finish gives an operator its parallelism, and refuses the options that nothing has asked for and that matter to this use.
func (o *options) finish(operator *document.Node) {
	if key := map[use]string{reading: "scan.parallelism", writing: "sink.parallelism"}[o.use]; o.has(key) && operator.Get("parallelism") == nil {
		operator.Add("parallelism", o.setting(key, o.text(key)))
	}
	for _, option := range o.table.Options {
		if known, _ := o.describe(option.Key.Text); known.matters&o.use != 0 && !o.asked[option.Key.Text] {
			o.refuse(option.Key.Text, "remove it")
		}
	}
}
