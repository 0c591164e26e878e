package scalar_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/kernel"
	"github.com/tidemark/tidemark/expression/sqltype"
)

var seeds = flag.Int("seeds", 1, "how many seeds each property test tries")

// ownSyntax has the calls that are not written as NAME(a, b), with @ for each argument.
var ownSyntax = map[string]string{
	"ITEM": "@[@]", "MAP": "MAP[@, @]", "LIKE": "@ LIKE @", "SIMILAR_TO": "@ SIMILAR TO @", "IS_JSON": "@ IS JSON", "OVERLAPS": "(@, @) OVERLAPS (@, @)",
	"EXTRACT": "EXTRACT(DAY FROM @)", "TIMESTAMPADD": "TIMESTAMPADD(MONTH, @, @)", "TIMESTAMPDIFF": "TIMESTAMPDIFF(MONTH, @, @)", "POSITION": "POSITION(@ IN @)",
}

var literals = []string{"NULL", "0", "-1", "1.5", "1e0", "''", "'$.a'", "'UTF-8'", "TRUE", "ARRAY[NULL]", "CAST(NULL AS STRING)", "CAST(NULL AS INT)", "CAST(NULL AS MULTISET<INT>)"}

func anyArgument(random *rand.Rand) string {
	if random.IntN(3) == 0 {
		return literals[random.IntN(len(literals))]
	}
	return columns[random.IntN(len(columns))][0] + strings.Repeat("_", random.IntN(2))
}

func fill(form string, args []string) string {
	for _, arg := range args {
		form = strings.Replace(form, "@", arg, 1)
	}
	return form
}

func formOf(name string, count int) string {
	if form, special := ownSyntax[name]; special {
		return form
	}
	return name + "(" + strings.Join(slices.Repeat([]string{"@"}, count), ", ") + ")"
}

// refusedOrRuns requires an error with a place, or else a column of values that the expression's type allows.
func refusedOrRuns(t *testing.T, text string) (runs bool) {
	defer func() {
		if cause := recover(); cause != nil {
			t.Errorf("%s panics with %v\n%s", text, cause, debug.Stack())
		}
	}()
	e, problem := sample().bind(text)
	if problem != nil {
		if problem.Offset < len(opening) || problem.Offset > len(opening)+utf8.RuneCountInString(text) {
			t.Errorf("%s is refused with no place: %v", text, problem.Err)
		}
		return false
	}
	values, failed := sample().eval(e)
	if values.Type != e.Type.Column() || values.Len() != sample().rows.Len {
		t.Errorf("%s is a %s, and gives %d values of %s", text, e.Type, values.Len(), values.Type)
		return true
	}
	for row := range values.Len() {
		if !slices.ContainsFunc(failed, func(f kernel.RowError) bool { return f.Row == row }) && !allows(e.Type, &values, row) {
			t.Errorf("%s is a %s, and gives %s", text, e.Type, values.AppendJSON(nil, row))
		}
	}
	return true
}

func allows(t sqltype.Type, values *batch.Column, row int) bool {
	switch {
	case values.IsNull(row):
		return !t.NotNull
	case t.IsInteger():
		return values.Ints[row]>>(t.Bits()-1) == values.Ints[row]>>63
	case t.Kind == sqltype.Decimal:
		return values.Decimal(row).Unscaled.Fits(t.Precision)
	case t.Kind == sqltype.Float:
		return fmt.Sprint(float64(float32(values.Floats[row]))) == fmt.Sprint(values.Floats[row])
	case t.Kind == sqltype.Array:
		for at := values.Offsets[row]; at < values.Offsets[row+1]; at++ {
			if !allows(t.Item(), values.Items, int(at)) {
				return false
			}
		}
	}
	return t.Kind != sqltype.Null
}

// validArguments tries the commonest arguments in every order.
func validArguments(name string) (args []string, found bool) {
	usual := []string{"s", "i", "tm", "a", "mp", "f", "sa", "bs", "'$.a'", "'UTF-8'", "'STRING'", "CAST(NULL AS MULTISET<INT>)"}
	for count, ways := 0, 1; count <= 4; count, ways = count+1, ways*len(usual) {
		form := formOf(name, count)
		for way := 0; way < ways && strings.Count(form, "@") == count; way++ {
			args = nil
			for rest := way; len(args) < count; rest /= len(usual) {
				args = append(args, usual[rest%len(usual)])
			}
			if _, problem := sample().bind(fill(form, args)); problem == nil {
				return args, true
			}
		}
	}
	return nil, false
}

func TestEveryFunctionCanBeCalledAndNoArgumentsBreakIt(t *testing.T) {
	for i, name := range session.FunctionNames() {
		valid, found := validArguments(name)
		if !found || !refusedOrRuns(t, fill(formOf(name, len(valid)), valid)) {
			t.Errorf("no script can call %s", name)
		}
		random := rand.New(rand.NewPCG(1, uint64(i)))
		for range 15 * *seeds {
			args := slices.Clone(valid)
			if _, special := ownSyntax[name]; !special && random.IntN(2) == 0 {
				args = append(args, "i", "i", "s")[:random.IntN(len(args)+4)]
			}
			for i := range args {
				if random.IntN(2) == 0 {
					args[i] = anyArgument(random)
				}
			}
			refusedOrRuns(t, fill(formOf(name, len(args)), args))
		}
	}
}

func TestNoOperandsBreakAnOperatorOrACast(t *testing.T) {
	forms := strings.Split("@ + @;@ - @;@ * @;@ / @;@ % @;-@;@ || @;@ = @;@ < @;@ IS DISTINCT FROM @;@ IN (@, @);@ BETWEEN @ AND @;(@, @) <> (@, @);"+
		"@ AND @;@ IS FALSE;CASE WHEN f THEN @ ELSE @ END;ARRAY[@, @];FLOOR(@ TO WEEK)", ";")
	for _, column := range append([][5]string{{1: "CHAR(2)"}, {1: "BINARY(2)"}, {1: "ARRAY<CHAR(1) NOT NULL>"}}, columns...) {
		forms = append(forms, "CAST(@ AS "+column[1]+")", "TRY_CAST(@ AS "+column[1]+")")
	}
	random, ran := rand.New(rand.NewPCG(2, 2)), 0
	for range 2000 * *seeds {
		text := forms[random.IntN(len(forms))]
		for strings.Contains(text, "@") {
			text = strings.Replace(text, "@", "("+anyArgument(random)+")", 1)
		}
		if refusedOrRuns(t, text) {
			ran++
		}
	}
	if ran < 500**seeds {
		t.Errorf("only %d expressions were valid", ran)
	}
}
