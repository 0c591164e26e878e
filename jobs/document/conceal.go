package document

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// shortestSecret keeps a value such as "a" from blotting out a message.
const shortestSecret = 4

var (
	secretName  = regexp.MustCompile(`(?i)(?:^|[-_.]|pg)(?:pass(?:word|wd)?|token|secret|authorization|(?:api|access|secret)[-_.]?key)$`)
	urlPassword = regexp.MustCompile(`://[^\s:/@]*:(\S+)@`)
	assigned    = regexp.MustCompile(`(?i)(?:password|token|secret|api[-_]?key)="?([^\s&"]+)`)
)

// secretValues finds the passwords in a file once its variables have their values.
func secretValues(root *Node, env map[string]string) []string {
	var found []string
	for name, value := range env {
		if secretName.MatchString(name) {
			found = append(found, value)
		}
	}
	var visit func(n *Node)
	visit = func(n *Node) {
		if strings.ContainsAny(n.Text, "@=") {
			for _, match := range append(urlPassword.FindAllStringSubmatch(n.Text, -1), assigned.FindAllStringSubmatch(n.Text, -1)...) {
				decoded, _ := url.PathUnescape(match[1]) // It is empty on an error.
				found = append(found, match[1], decoded)
			}
		}
		for _, item := range n.Items {
			visit(item)
		}
		for _, entry := range n.Entries {
			switch entry.Key.Text {
			// These have columns for keys, and a column called token is no secret.
			case "schema", "set", "select", "aggregate", "key":
				continue
			}
			if visit(entry.Value); secretName.MatchString(entry.Key.Text) {
				found = append(found, entry.Value.Text)
			}
		}
	}
	visit(root)
	return slices.DeleteFunc(found, func(value string) bool { return len(value) < shortestSecret })
}

func longestFirst(found []string) []string {
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	return slices.Compact(found)
}

// concealed is an error in other words.
type concealed struct {
	error
	text string
}

func (c concealed) Error() string { return c.text }
func (c concealed) Unwrap() error { return c.error }

// conceal covers for messages that quote the value at fault.
func (d *Document) conceal(err error, line shownLine) error {
	text := err.Error()
	// A value that needs quotes is not in the tree, so it is hidden as it is in its line.
	if unquoted, ok := errors.AsType[unquotedError](err); ok && unquoted.start >= line.start {
		hidden := line.text[min(unquoted.start-line.start, len(line.text)):]
		hidden = hidden[:min(len(hidden), len(unquoted.written))]
		text = strings.Replace(text, quote(string(unquoted.written)), quote(string(hidden)), 1)
	}
	return concealed{err, d.Concealer().Replace(text)}
}

// Concealer masks the file's passwords, as they are and as they are quoted.
func (d *Document) Concealer() *strings.Replacer {
	var pairs []string
	for _, secret := range d.secrets {
		quoted := strconv.Quote(secret)
		pairs = append(pairs, secret, "***", quoted[1:len(quoted)-1], "***")
	}
	return strings.NewReplacer(pairs...)
}
