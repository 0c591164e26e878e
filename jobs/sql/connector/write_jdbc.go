package connector

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// postgresTypes has the kinds for which postgres-sink, left to itself, would create a wider or another type.
var postgresTypes = map[sqltype.Kind]string{
	sqltype.TinyInt: "int2", sqltype.SmallInt: "int2", sqltype.Int: "int4", sqltype.Float: "float4", sqltype.Time: "time", sqltype.Timestamp: "timestamp",
}

func (w *Writing) toPostgres(s *scalar.Session, o *options) {
	w.Operator.AddText("type", "postgres-sink").Add("url", o.setting("url", postgresURL(o)))
	if o.has("password") {
		w.Operator.Add("password", o.setting("password", o.text("password")))
	}
	w.Operator.Add("table", o.setting("table-name", foldName(o.need("table-name", "orders").Text)))
	if keys := o.table.PrimaryKey; len(keys) > 0 {
		w.Operator.Add("key", document.NewList(o.table.At, keys...))
	}
	types := document.NewMapping(o.table.At)
	for i, value := range w.Values {
		t, suffix := value.Type, ""
		if t.Holds(sqltype.MonthInterval) || t.Holds(sqltype.DayInterval) {
			syntax.Unsupported(value.At, "writing an interval with jdbc", "make it a number or text")
		}
		if t.Kind == sqltype.Array {
			t, suffix = t.Item(), "[]"
		}
		if name, differs := postgresTypes[t.Kind]; differs {
			types.AddText(w.Names[i], name+suffix)
		}
	}
	w.Operator.Add("create_types", types)
	w.spellOut(s)
}

var namePart = regexp.MustCompile(`"(?:[^"]|"")*"|[^"]+`)

// foldName reads a table's name as the server would, since Flink puts it in its statements as it is.
func foldName(name string) string {
	return namePart.ReplaceAllStringFunc(name, func(part string) string {
		if part[0] == '"' {
			return strings.ReplaceAll(part[1:len(part)-1], `""`, `"`)
		}
		return strings.Map(func(char rune) rune {
			if char >= 'A' && char <= 'Z' {
				char += 'a' - 'A'
			}
			return char
		}, part)
	})
}

// driverParameters gives postgres-sink's name for each parameter of the Java driver, or none for one that only tunes that.
var driverParameters = map[string]string{
	"user": "user", "password": "password", "currentSchema": "search_path", "ApplicationName": "application_name", "options": "options",
	"connectTimeout": "connect_timeout", "channelBinding": "channel_binding", "sslNegotiation": "sslnegotiation",
	"sslmode": "sslmode", "sslrootcert": "sslrootcert", "sslcert": "sslcert", "sslkey": "sslkey", "sslpassword": "sslpassword",
	"ssl": "", "stringtype": "", "reWriteBatchedInserts": "", "prepareThreshold": "", "defaultRowFetchSize": "", "binaryTransfer": "",
	"tcpKeepAlive": "", "socketTimeout": "", "loginTimeout": "", "loggerLevel": "", "preferQueryMode": "", "charSet": "", "characterEncoding": "", "useUnicode": "",
}

var (
	jdbcURL = regexp.MustCompile(`^jdbc:([a-z0-9]{1,20}):([^?]*)\??(.*)$`)
	// parameterName matches what is safe to show.
	parameterName = regexp.MustCompile(`^[A-Za-z_]{1,40}$`)
)

// postgresURL shows no value from the URL in its messages, since any may be a password.
func postgresURL(o *options) string {
	const example = "jdbc:postgresql://localhost:5432/shop"
	given := o.need("url", example)
	parts := jdbcURL.FindStringSubmatch(given.Text)
	if parts == nil {
		syntax.Fail(given.At, "this is not a JDBC URL; write one such as '%s'", example)
	}
	if parts[1] != "postgresql" {
		syntax.Unsupported(given.At, "the database "+parts[1], "jdbc writes only to PostgreSQL, with a URL such as '"+example+"'")
	}
	query, err := url.ParseQuery(parts[3])
	if err != nil {
		syntax.Fail(given.At, "the URL's parameters cannot be read; write them as in ?currentSchema=sales&sslmode=require, and give a password with the option 'password'")
	}
	parameters := url.Values{}
	if query.Has("ssl") && !strings.EqualFold(query.Get("ssl"), "false") {
		parameters.Set("sslmode", "verify-full")
	}
	if o.has("username") {
		parameters.Set("user", o.text("username"))
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		switch own, known := driverParameters[name]; {
		case own != "":
			parameters.Set(own, query.Get(name))
		case !known && parameterName.MatchString(name) && query.Get(name) != "":
			syntax.Unsupported(given.At, "the URL's parameter "+name, "remove it")
		case !known:
			syntax.Fail(given.At, "the URL has a parameter that is not a name and a value; remove it, and give a password with the option 'password'")
		}
	}
	address := parts[2]
	if !strings.HasPrefix(address, "//") {
		address = "//localhost/" + strings.TrimPrefix(address, "/")
	}
	return strings.TrimSuffix("postgres:"+address+"?"+strings.ReplaceAll(parameters.Encode(), "+", "%20"), "?")
}
