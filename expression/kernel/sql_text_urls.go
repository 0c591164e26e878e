package kernel

import (
	"encoding/hex"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
)

func sqlURLFunctions() []*Entry {
	const text = batch.String
	return []*Entry{
		textFunction("PARSE_URL", "PARSE_URL(url, part); PARSE_URL(url, 'QUERY', key)",
			"A URL's `PROTOCOL`, `AUTHORITY`, `USERINFO`, `HOST`, `PATH`, `QUERY`, `FILE` or `REF`, or one parameter, as it is written. Null unless it is an `http`, `https`, `ftp`, `file`, `jar` or `mailto` URL.",
			textOrNull, eachRow(appendURLPart), 2, text, text, text),
		textFunction("URL_ENCODE", "URL_ENCODE(s)", "Escaped as in a form, with `+` for a space.", textOrNull, eachText(escapeForm), 1, text),
		textFunction("URL_DECODE", "URL_DECODE(s)", "The reverse. Null if a `%` is not followed by two hex digits.", textOrNull, always(strict(unescapeForm)), 1, text),
	}
}

// javaURL is a URL as java.net.URL takes it apart, which checks far less than package url.
type javaURL struct {
	protocol, authority, user, host, file, ref string
	hasAuthority, hasUser, hasRef              bool
}

var javaProtocols = []string{"https", "http", "ftp", "file", "jar", "mailto", "jrt", "jmod"}

func parseJavaURL(text string) (u javaURL, valid bool) {
	protocol, rest, found := strings.Cut(strings.TrimFunc(text, func(char rune) bool { return char <= ' ' }), ":")
	if strings.EqualFold(protocol, "url") {
		protocol, rest, found = strings.Cut(rest, ":")
	}
	known := slices.IndexFunc(javaProtocols, func(name string) bool { return strings.EqualFold(name, protocol) })
	if !found || known < 0 {
		return u, false
	}
	u.protocol = javaProtocols[known]
	u.file, u.ref, u.hasRef = strings.Cut(rest, "#")
	switch {
	case u.protocol == "jar":
		return u, strings.Contains(u.file, "!/")
	case u.protocol == "mailto":
		return u, u.file != ""
	case !strings.HasPrefix(u.file, "//") || strings.HasPrefix(u.file, "////"):
		return u, true
	}
	u.authority, u.file, u.hasAuthority = u.file[2:], "", true
	if end := strings.IndexAny(u.authority, "/?"); end >= 0 {
		u.authority, u.file = u.authority[:end], u.authority[end:]
	}
	switch strings.Count(u.authority, "@") {
	case 0:
		u.host = u.authority
	case 1:
		u.user, u.host, u.hasUser = strings.Cut(u.authority, "@")
	}
	u.host, valid = withoutPort(u.host)
	return u, valid
}

func withoutPort(address string) (host string, valid bool) {
	host, port, _ := strings.Cut(address, ":")
	if end := strings.IndexByte(address, ']'); strings.HasPrefix(address, "[") {
		ip, err := netip.ParseAddr(address[1:max(end, 1)])
		if err != nil || !ip.Is6() || end+1 < len(address) && address[end+1] != ':' {
			return "", false
		}
		host, port = address[:end+1], address[min(end+2, len(address)):]
	}
	if port == "" {
		return host, true
	}
	number, err := strconv.ParseInt(port, 10, 32)
	return host, err == nil && number >= -1
}

func (u *javaURL) part(name string) (text string, found bool) {
	path, query, hasQuery := strings.Cut(u.file, "?")
	switch name {
	case "PROTOCOL":
		return u.protocol, true
	case "AUTHORITY":
		return u.authority, u.hasAuthority
	case "USERINFO":
		return u.user, u.hasUser
	case "HOST":
		return u.host, true
	case "PATH":
		return path, true
	case "QUERY":
		return query, hasQuery
	case "FILE":
		return u.file, true
	}
	return u.ref, u.hasRef && name == "REF"
}

func appendURLPart(c *call, row int) {
	u, valid := parseJavaURL(c.args[0].text(row))
	text, found := u.part(c.args[1].text(row))
	if len(c.args) > 2 {
		valid = valid && c.args[1].text(row) == "QUERY"
		text, found = rawParameter(text, c.args[2].text(row))
	}
	if valid && found {
		c.out.AppendString(text)
	} else {
		c.setNull(row)
	}
}

func rawParameter(query, key string) (value string, found bool) {
	for parameter := range strings.SplitSeq(query, "&") {
		if rest, found := strings.CutPrefix(parameter, key); found && strings.HasPrefix(rest, "=") {
			return rest[1:], true
		}
	}
	return "", false
}

// escapeForm differs from url.QueryEscape in * and ~.
func escapeForm(dst []byte, c *call, row int) []byte {
	const digits = "0123456789ABCDEF"
	for _, b := range c.args[0].Text(row & c.args[0].mask) {
		switch {
		case isASCIILetter(b), b-'0' < 10, b == '.', b == '-', b == '*', b == '_':
			dst = append(dst, b)
		case b == ' ':
			dst = append(dst, '+')
		default:
			dst = append(dst, '%', digits[b>>4], digits[b&15])
		}
	}
	return dst
}

func unescapeForm(c *call) {
	var plain []byte
	buildText(func(dst []byte, c *call, row int) []byte {
		plain = plain[:0]
		for text := c.args[0].Text(row & c.args[0].mask); len(text) > 0; text = text[1:] {
			switch text[0] {
			case '+':
				plain = append(plain, ' ')
			case '%':
				var err error
				if plain, err = hex.AppendDecode(plain, text[1:min(len(text), 3)]); err != nil || len(text) < 3 {
					c.setNull(row)
					return dst
				}
				text = text[2:]
			default:
				plain = append(plain, text[0])
			}
		}
		return sqltype.AppendUTF8(dst, plain)
	})(c)
}
