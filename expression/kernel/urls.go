package kernel

import (
	"errors"
	"iter"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidemark/tidemark/batch"
)

var (
	errNotURL    = errors.New("that is not a URL; use try() to get a null for it")
	errURLEscape = errors.New("a % is not followed by two hex digits; use try() to get a null for it")
)

func urlFunctions() []*Entry {
	part := func(name, doc string, result batch.Type, of func(*url.URL) (string, error)) *Entry {
		return function(name, name+"(s)", doc, oneString.gives(result, perRow(func(c *call, row int) {
			// With every % escaped the parts come out as written, so a stray one fails only the part that it is in.
			parsed, err := url.Parse(strings.ReplaceAll(strings.TrimSpace(c.args[0].text(row)), "%", "%25"))
			if err != nil {
				c.fail(row, errNotURL)
				return
			}
			switch text, err := of(parsed); {
			case err != nil:
				c.fail(row, errURLEscape)
			case text == "":
				c.setNull(row)
			case result == batch.Int:
				c.check(row, appendParsed(&c.out, text))
			default:
				c.check(row, appendUTF8(&c.out, text))
			}
		})))
	}
	return []*Entry{
		part("urlScheme", "The scheme, in lower case. This and the next five give null for a part that is missing or empty.", batch.String, func(u *url.URL) (string, error) { return u.Scheme, nil }),
		part("urlHost", "The host, in lower case and without its port. It must follow `//`.", batch.String, hostOf),
		part("urlPort", "The port, as an int.", batch.Int, func(u *url.URL) (string, error) { return u.Port(), nil }),
		part("urlPath", "The path, decoded.", batch.String, func(u *url.URL) (string, error) { return url.PathUnescape(u.Path) }),
		// Parse leaves the query alone, so this only undoes the escaping above.
		part("urlQuery", "What follows the `?`, as it is written.", batch.String, func(u *url.URL) (string, error) { return url.PathUnescape(u.RawQuery) }),
		part("urlFragment", "What follows the `#`, decoded.", batch.String, func(u *url.URL) (string, error) { return url.PathUnescape(u.Fragment) }),
		function("urlParam", "urlParam(s, name)", "The first value of a query parameter, decoded, or null.", twoStrings.gives(batch.String, perRow(firstParameter))),
		function("urlParams", "urlParams(s)", "A map from each query parameter to a list of its values.", oneString.gives(batch.MapOf(batch.String, stringList), perRow(allParameters))),
		function("urlEncode", "urlEncode(s)", "Escaped for use in a query, with `+` for a space.", oneString.gives(batch.String, perRow(func(c *call, row int) {
			c.out.AppendString(url.QueryEscape(c.args[0].text(row)))
		}))),
		function("urlDecode", "urlDecode(s)", "The reverse.", oneString.gives(batch.String, perRow(func(c *call, row int) {
			c.check(row, appendUnescaped(&c.out, c.args[0].text(row)))
		}))),
	}
}

func hostOf(u *url.URL) (string, error) {
	host, err := url.PathUnescape(u.Hostname())
	if !utf8.ValidString(host) {
		// ToLower would hide the fault.
		return host, err
	}
	return strings.ToLower(host), err
}

func appendUnescaped(out *batch.Column, text string) error {
	plain, err := url.QueryUnescape(text)
	if err != nil {
		return errURLEscape
	}
	return appendUTF8(out, plain)
}

// parameters gives the names and values in a URL's query, still escaped. Unlike
// url.ParseQuery, it lets one be read though another is faulty or has a semicolon.
func parameters(address string) iter.Seq2[string, string] {
	address, _, _ = strings.Cut(strings.TrimSpace(address), "#")
	_, query, _ := strings.Cut(address, "?")
	return func(yield func(string, string) bool) {
		for parameter := range strings.SplitSeq(query, "&") {
			if name, value, _ := strings.Cut(parameter, "="); parameter != "" && !yield(name, value) {
				return
			}
		}
	}
}

func firstParameter(c *call, row int) {
	for escaped, value := range parameters(c.args[0].text(row)) {
		if name, err := url.QueryUnescape(escaped); err == nil && name == c.args[1].text(row) {
			c.check(row, appendUnescaped(&c.out, value))
			return
		}
	}
	c.setNull(row)
}

func allParameters(c *call, row int) {
	const eachValue = 64
	address := c.args[0].text(row)
	if !c.reserve(row, eachValue*strings.Count(address, "&")) {
		return
	}
	byName := map[string][]string{}
	for escaped, value := range parameters(address) {
		name, err := url.QueryUnescape(escaped)
		if err != nil {
			c.fail(row, errURLEscape)
			return
		}
		byName[name] = append(byName[name], value)
	}
	entries := c.out.OpenItems()
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if !c.check(row, appendUTF8(&entries.OpenFields()[keyField], name)) {
			return
		}
		values := &entries.Fields[valueField]
		for _, value := range byName[name] {
			if !c.check(row, appendUnescaped(values.OpenItems(), value)) {
				return
			}
		}
		values.EndList()
		entries.EndStruct()
	}
	c.out.EndList()
}
