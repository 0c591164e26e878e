package aggregate

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/operator"
)

// builtin has the aggregates of the first release. A program's function with the name of one is called only where that does not fit.
var builtin = map[string]Function{
	"count":          {"count() or count(x)", 0, 1, bindCount},
	"count_if":       {"count_if(condition)", 1, 1, bindCountIf},
	"sum":            {"sum(x)", 1, 1, bindTotal(false)},
	"avg":            {"avg(x)", 1, 1, bindTotal(true)},
	"stddev":         {"stddev(x)", 1, 1, spread{root: true}.bind},
	"min":            {"min(x)", 1, 1, bindExtreme(smallest)},
	"max":            {"max(x)", 1, 1, bindExtreme(largest)},
	"min_by":         {"min_by(x, y)", 2, 2, bindBy(smallest)},
	"max_by":         {"max_by(x, y)", 2, 2, bindBy(largest)},
	"first":          {"first(x)", 1, 1, bindEnd(smallest, eventTimes)},
	"last":           {"last(x)", 1, 1, bindEnd(largest, eventTimes)},
	"count_distinct": {"count_distinct(x)", 1, 1, bindDistinct},
	"collect":        {"collect(x)", 1, 1, bindCollect(eventTimes)},

	"approx_count_distinct": {"approx_count_distinct(x)", 1, 1, bindApproxDistinct},
	"approx_quantile":       {"approx_quantile(x, 0.99)", 2, 2, bindApproxQuantile},
}

// later has those that came since. A program's function with the name of one hides it, so that its jobs keep their meaning.
var later = map[string]Function{
	"avg_truncated":   {"avg_truncated(x)", 1, 1, bindTruncatedMean},
	"stddev_pop":      {"stddev_pop(x)", 1, 1, spread{population: true, root: true}.bind},
	"var":             {"var(x)", 1, 1, spread{}.bind},
	"var_pop":         {"var_pop(x)", 1, 1, spread{population: true}.bind},
	"var_rounded":     {"var_rounded(x)", 1, 1, spread{rounded: true}.bind},
	"var_pop_rounded": {"var_pop_rounded(x)", 1, 1, spread{population: true, rounded: true}.bind},
	"count_each":      {"count_each(x)", 1, 1, bindCountEach},
	"percentile":      {"percentile(x, 0.99), percentile(x, [0.5, 0.99]) or percentile(x, 0.99, frequency)", 2, 3, bindPercentile},

	"first_by_position":            {"first_by_position(x)", 1, 1, bindEnd(smallest, positionsAlone)},
	"last_by_position":             {"last_by_position(x)", 1, 1, bindEnd(largest, positionsAlone)},
	"collect_by_position":          {"collect_by_position(x)", 1, 1, bindCollect(positionsAlone)},
	"collect_by_position_distinct": {"collect_by_position_distinct(x)", 1, 1, bindFirstOfEach},
}

// distinctSuffix makes a name for an aggregate of a program's, or for one of haveDistinct, that takes each different value once.
const distinctSuffix = "_distinct"

var haveDistinct = strings.Fields("sum avg avg_truncated stddev stddev_pop var var_pop var_rounded var_pop_rounded count_each percentile approx_quantile")

func find(p *operator.Planner, name string) (Function, bool) {
	if added, ok := p.Extension(operator.AggregateKind, name).(Added); ok {
		return added.Function, true
	}
	if function, known := builtin[name]; known || p.Extension(operator.FunctionKind, name) != nil {
		return function, known
	}
	if function, known := later[name]; known {
		return function, true
	}
	base, isDistinct := strings.CutSuffix(name, distinctSuffix)
	if !isDistinct || !slices.Contains(haveDistinct, base) && p.Extension(operator.AggregateKind, base) == nil {
		return Function{}, false
	}
	function, known := find(p, base)
	return function.onDistinct(base), known
}

// Names lists the aggregates that a job can call.
func Names(p *operator.Planner) []string {
	added := p.ExtensionNames(operator.AggregateKind)
	names := slices.Concat(slices.Sorted(maps.Keys(builtin)), added, slices.Sorted(maps.Keys(later)))
	for _, base := range slices.Concat(haveDistinct, added) {
		names = append(names, base+distinctSuffix)
	}
	return slices.DeleteFunc(names, func(name string) bool {
		_, known := find(p, name)
		return !known
	})
}
