package scalar

import (
	"encoding/hex"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/kernel"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/document"
)

// Job writes the expression as a job file would, with each column as the function writes it.
// A part that it has twice is named with let, so the text grows no faster than the expression.
func (e *Expr) Job(column func(position int) string) string { return e.job(column, nil) }

// Setting is Job with the places of the expression and of each call in it.
func (e *Expr) Setting(column func(position int) string) *document.Node {
	setting := document.NewScalar(e.At, "")
	setting.Text = e.job(column, setting)
	return setting
}

func (e *Expr) job(column func(position int) string, setting *document.Node) string {
	w := &jobWriter{column: column, setting: setting, uses: map[Key]int{}, names: map[Key]string{}}
	w.count(e)
	text := w.write(e)
	if len(w.names) == 0 {
		return text
	}
	return "(" + w.lets.String() + text + ")"
}

var plainName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)

var jobKeywords = strings.Fields("and or not in matches contains startsWith endsWith let if else nil true false ingestion left right")

// JobColumn writes a column's name as a job file's expression needs it.
func JobColumn(name string) string {
	if plainName.MatchString(name) && !slices.Contains(jobKeywords, name) {
		return name
	}
	return fmt.Sprintf("$env[%q]", name)
}

type jobWriter struct {
	column func(position int) string
	uses   map[Key]int
	names  map[Key]string
	lets   strings.Builder
	// setting may be nil.
	setting *document.Node
}

func (w *jobWriter) count(e *Expr) {
	if e = e.Bare(); e.Kind == Column || e.Kind == Constant || e.Kind == Qualified {
		return
	}
	// An aggregate's arguments are of other rows, and so share nothing with what is around it.
	if w.uses[e.key]++; w.uses[e.key] == 1 && e.Kind != Aggregate {
		for _, arg := range e.Args {
			w.count(arg)
		}
	}
}

func (w *jobWriter) write(e *Expr) string {
	e = e.Bare()
	if name, named := w.names[e.key]; named {
		return name
	}
	var text string
	switch e.Kind {
	case Column:
		return w.column(e.Position)
	case Constant:
		return constantText(e)
	case Qualified:
		column := w.write(e.Args[0])
		if index, quoted := strings.CutPrefix(column, "$env"); quoted {
			return e.Name + index
		}
		return e.Name + "." + column
	case Operator:
		text = w.operator(e, Each(e.Args, w.write))
	case Aggregate:
		text = e.Name + "(" + strings.Join(append(Each(e.Args, func(arg *Expr) string { return arg.job(w.column, w.setting) }), e.Settings...), ", ") + ")"
	default:
		text = e.Name + "(" + strings.Join(append(Each(e.Args, w.write), Each(e.Settings, strconv.Quote)...), ", ") + ")"
	}
	if w.setting != nil {
		w.setting.Calls = append(w.setting.Calls, document.Call{Digest: document.CallDigest(text), Offset: e.At})
	}
	if w.uses[e.key] < 2 {
		return text
	}
	w.names[e.key] = "_" + strconv.Itoa(len(w.names)+1)
	fmt.Fprintf(&w.lets, "let %s = %s; ", w.names[e.key], text)
	return w.names[e.key]
}

var jobOperators = map[string]string{"=": "==", "<>": "!=", "||": "+", "AND": "and", "OR": "or"}

func (w *jobWriter) operator(e *Expr, args []string) string {
	switch symbol, renamed := jobOperators[e.Name]; {
	case renamed:
		return balanced(symbol, args)
	case e.Name == "NOT":
		return "(not " + args[0] + ")"
	case e.Name == "IS NULL":
		return "(" + args[0] + " == nil)"
	case e.Name == "IN":
		return "(" + args[0] + " in [" + strings.Join(args[1:], ", ") + "])"
	case e.Name == "CASE":
		var text strings.Builder
		for ; len(args) > 1; args = args[2:] {
			fmt.Fprintf(&text, "%s ? %s : ", args[0], args[1])
		}
		return "(" + text.String() + args[0] + ")"
	case e.Name == "ARRAY":
		return "[" + strings.Join(args, ", ") + "]"
	case e.Name == "ROW":
		for i, field := range e.Type.Fields {
			args[i] = strconv.Quote(field.Name) + ": " + args[i]
		}
		return "({" + strings.Join(args, ", ") + "})"
	case e.Name == "FIELD":
		return args[0] + "[" + strconv.Quote(e.Args[0].Type.Fields[e.Position].Name) + "]"
	case e.Name == "map", e.Name == "sortBy":
		// These go by one field of each of an array's rows.
		return e.Name + "(" + strings.Join(slices.Insert(args, 1, "#["+strconv.Quote(e.Args[0].Type.Item().Fields[e.Position].Name)+"]"), ", ") + ")"
	case e.Settings != nil:
		return kernel.SQLArithmetic[e.Name] + "(" + strings.Join(append(args, Each(e.Settings, strconv.Quote)...), ", ") + ")"
	case len(args) == 1:
		return "(" + e.Name + args[0] + ")"
	case e.Type.IsTimestamp():
		return fmt.Sprintf(`(%s %s duration("1us") * %s)`, args[0], e.Name, args[1])
	}
	return balanced(e.Name, args)
}

// balanced keeps a long run of one operator shallow.
func balanced(symbol string, args []string) string {
	if len(args) == 1 {
		return args[0]
	}
	half := (len(args) + 1) / 2
	return "(" + balanced(symbol, args[:half]) + " " + symbol + " " + balanced(symbol, args[half:]) + ")"
}

// constantText takes a null, or a value that is not nested.
func constantText(e *Expr) string {
	value := e.Value
	if value.IsNull(0) {
		return fmt.Sprintf("cast(nil, %q)", value.Type)
	}
	switch value.Type.Kind() {
	case batch.KindString:
		return strconv.Quote(string(value.Text(0)))
	case batch.KindBytes:
		return fmt.Sprintf(`bytes(%q, "hex")`, hex.EncodeToString(value.Text(0)))
	case batch.KindFloat:
		return fmt.Sprintf(`float("%s")`, strconv.FormatFloat(value.Floats[0], 'g', -1, 64))
	case batch.KindDecimal:
		return fmt.Sprintf(`decimal("%s", %d, %d)`, value.AppendPlain(nil, 0), value.Type.Precision(), value.Type.Scale())
	case batch.KindDate:
		return fmt.Sprintf(`toDate("%s")`, value.AppendPlain(nil, 0))
	case batch.KindTimestamp:
		return fmt.Sprintf("unix_us(%d)", value.Ints[0])
	default:
	}
	switch n := value.Ints[0]; {
	case e.Type.Kind == sqltype.Boolean:
		return strconv.FormatBool(n != 0)
	case n == math.MinInt64:
		return fmt.Sprintf(`int("%d")`, n)
	case n < 0:
		return fmt.Sprintf("(%d)", n)
	default:
		return strconv.FormatInt(n, 10)
	}
}
