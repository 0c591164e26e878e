package bind

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// space is a catalog's name and a database's.
type space [2]string

var defaultSpace = space{"default_catalog", "default_database"}

// fullName tells a temporary table or view from the lasting one that it hides.
type fullName struct {
	space
	name      string
	temporary bool
}

// String leaves out the default catalog and database.
func (n fullName) String() string {
	switch {
	case n.space == defaultSpace:
		return n.name
	case n.space[0] == defaultSpace[0]:
		return n.space[1] + "." + n.name
	}
	return n.space[0] + "." + n.space[1] + "." + n.name
}

// entry is a table or a view, or neither if its statement has failed.
type entry struct {
	table *table
	view  *view
	// written is its statement.
	written string
}

func (e entry) kind() string {
	if e.view != nil {
		return "VIEW"
	}
	return "TABLE"
}

type catalog struct {
	current space
	// defaults has each catalog's first database.
	defaults  map[string]string
	databases map[space]bool
	entries   map[fullName]entry
	// functions has, by its name in upper case, the extension that each CREATE FUNCTION stands for.
	functions map[string]string
}

func newCatalog() catalog {
	return catalog{defaultSpace, map[string]string{defaultSpace[0]: defaultSpace[1]}, map[space]bool{defaultSpace: true}, map[fullName]entry{}, map[string]string{}}
}

// within completes the names of a catalog and a database, of which some last ones are given.
func (s space) within(path syntax.Path) space {
	if len(path) > len(s) {
		syntax.Fail(path[0].At, "this name has too many parts; write catalog.database.table at most")
	}
	copy(s[len(s)-len(path):], syntax.Texts(path))
	return s
}

func (s space) qualify(path syntax.Path) fullName {
	return fullName{space: s.within(path[:len(path)-1]), name: path.Last().Text}
}

func (c *catalog) lookUp(name fullName) (fullName, bool) {
	for _, name.temporary = range []bool{true, false} {
		if _, found := c.entries[name]; found {
			return name, true
		}
	}
	return name, false
}

// find fails unless there is a sound table or view.
func (c *catalog) find(from space, path syntax.Path, others ...string) (fullName, entry) {
	name, found := c.lookUp(from.qualify(path))
	if !found {
		remedy := "define it above with CREATE TABLE"
		if known := append(c.names(name.space, ""), others...); len(known) > 0 {
			remedy = suggest.Remedy(name.name, known)
		}
		syntax.Fail(path[0].At, "there is no table or view %s; %s", path, remedy)
	}
	e := c.entries[name]
	if e.table == nil && e.view == nil {
		syntax.Fail(path[0].At, "%w", errReported)
	}
	return name, e
}

// names lists a database's entries of a kind, or of both.
func (c *catalog) names(in space, kind string) (names []string) {
	for name, e := range c.entries {
		if name.space == in && (kind == "" || e.kind() == kind) {
			names = append(names, name.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// create adds what build returns, unless the name is taken and the statement says to leave it so.
func (c *catalog) create(s syntax.Creation, build func(name fullName) entry) {
	name := c.current.qualify(s.Path)
	name.temporary = s.Temporary
	if !s.Temporary && !c.databases[name.space] {
		syntax.Fail(s.Path[0].At, "there is no database %s; create it above with CREATE DATABASE", name.space[1])
	}
	if _, taken := c.entries[name]; taken && !s.Replace {
		if !s.IfNotExists {
			syntax.Fail(s.Path[0].At, "there is already a table or view %s; give this one another name, or DROP that first", s.Path)
		}
		return
	}
	var made entry
	defer func() { c.entries[name] = made }()
	made = build(name)
}

// restorer returns a function that makes each name mean again what it means now.
func (c *catalog) restorer() func() {
	saved := maps.Clone(c.entries)
	return func() { c.entries = saved }
}

func (c *catalog) createSpace(s *syntax.CreateSpace) {
	created, taken := c.current.within(s.Path), false
	if s.Kind == "CATALOG" {
		created = space{s.Path.Last().Text, "default"}
		for _, option := range s.Options {
			switch {
			case option.Key.Text == "default-database":
				created[1] = option.Value.Text
			case option.Key.Text == "type" && option.Value.Text != "generic_in_memory":
				syntax.Unsupported(option.Value.At, "a catalog of type "+option.Value.Text, "define its tables in the script, with CREATE TABLE")
			}
		}
		if _, taken = c.defaults[created[0]]; !taken {
			c.defaults[created[0]] = created[1]
		}
	} else {
		c.checkCatalog(s.Path[0].At, created[0])
		taken = c.databases[created]
	}
	if taken && !s.IfNotExists {
		syntax.Fail(s.Path[0].At, "there is already a %s %s; add IF NOT EXISTS, or choose another name", strings.ToLower(s.Kind), s.Path)
	}
	c.databases[created] = c.databases[created] || !taken
}

func (c *catalog) checkCatalog(at int, name string) {
	if _, found := c.defaults[name]; !found {
		syntax.Fail(at, "there is no catalog %s; %s", name, suggest.Remedy(name, slices.Sorted(maps.Keys(c.defaults))))
	}
}

func (c *catalog) databasesOf(catalog string) (names []string) {
	for database, exists := range c.databases {
		if exists && database[0] == catalog {
			names = append(names, database[1])
		}
	}
	slices.Sort(names)
	return names
}

func (c *catalog) database(path syntax.Path) space {
	found := c.current.within(path)
	if !c.databases[found] && path != nil {
		syntax.Fail(path[0].At, "there is no database %s; %s", path, suggest.Remedy(found[1], c.databasesOf(found[0])))
	}
	return found
}

func (c *catalog) use(s *syntax.Use) {
	if name := s.Path.Last(); s.Catalog {
		c.checkCatalog(name.At, name.Text)
		c.current = space{name.Text, c.defaults[name.Text]}
	} else {
		c.current = c.database(s.Path)
	}
}

func (c *catalog) drop(s *syntax.Drop) {
	var found bool
	switch last := s.Path.Last().Text; s.Kind {
	case "FUNCTION":
		_, found = c.functions[strings.ToUpper(last)]
		delete(c.functions, strings.ToUpper(last))
	case "CATALOG":
		_, found = c.defaults[last]
		delete(c.defaults, last)
		maps.DeleteFunc(c.databases, func(database space, _ bool) bool { return database[0] == last })
		maps.DeleteFunc(c.entries, func(name fullName, _ entry) bool { return name.space[0] == last })
	case "DATABASE":
		database := c.current.within(s.Path)
		if found = c.databases[database]; len(c.names(database, "")) > 0 && !s.Cascade {
			syntax.Fail(s.Path[0].At, "the database %s is not empty; add CASCADE to drop its tables too", s.Path)
		}
		delete(c.databases, database)
		maps.DeleteFunc(c.entries, func(name fullName, _ entry) bool { return name.space == database })
	default:
		name := c.current.qualify(s.Path)
		name.temporary = s.Temporary
		e, exists := c.entries[name]
		if found = exists && (e.kind() == s.Kind || e.table == nil && e.view == nil); found {
			delete(c.entries, name)
		}
	}
	if !found && !s.IfExists {
		syntax.Fail(s.Path[0].At, "there is no such %s as %s; write DROP with TEMPORARY just if CREATE had it, or add IF EXISTS", strings.ToLower(s.Kind), s.Path)
	}
}
