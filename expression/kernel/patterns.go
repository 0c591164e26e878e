package kernel

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidemark/tidemark/batch"
)

func patternFunctions() []*Entry {
	byGroup := func(result batch.Type, step func(c *call, row int, pattern *regexp.Regexp, group int)) signatures {
		bind := checkingPattern(checkGroup, func(c *call, row int, pattern *regexp.Regexp) {
			group := min(pattern.NumSubexp(), 1)
			if len(c.args) > 2 {
				var err error
				if group, err = groupOf(pattern, &c.args[2].Column, row&c.args[2].mask); !c.check(row, err) {
					return
				}
			}
			step(c, row, pattern, group)
		})
		return signatures{twoStrings.binds(result, bind), takes(batch.String, batch.String, batch.Int).binds(result, bind), threeStrings.binds(result, bind)}
	}
	return []*Entry{
		function("regexExtract", "regexExtract(s, pattern); regexExtract(s, pattern, group)",
			"The text of a group in the first match, or null. `group` is a number or a name. Without it, the first group, or the whole match if there is none.",
			byGroup(batch.String, extract)...),
		function("regexExtractAll", "regexExtractAll(s, pattern); regexExtractAll(s, pattern, group)", "A list of the same, for every match.", byGroup(stringList, extractAll)...),
		function("regexReplace", "regexReplace(s, pattern, new)", "With every match replaced. In `new`, `$1` and `$name` stand for groups, and `$$` for `$`. Before a letter, a digit or `_`, write `$${1}`, since a job file takes `${...}` for a [variable](job-file.md#variables).",
			threeStrings.binds(batch.String, checkingPattern(checkTemplate, replaceMatches))),
		function("regexSplit", "regexSplit(s, pattern)", "A list of the parts between matches.", twoStrings.binds(stringList, withPattern(splitAtMatches))),
	}
}

type patternStep func(c *call, row int, pattern *regexp.Regexp)

func withPattern(step patternStep) binder { return preparing(compilePattern, step) }

// checkingPattern also checks a third argument against the pattern, if both are constant.
func checkingPattern(check func(*regexp.Regexp, *batch.Column) error, step patternStep) binder {
	return func(args []Argument) (kernel, error) {
		if source, known := args[1].text(); known && len(args) > 2 && args[2].known() {
			pattern, err := compilePattern(source)
			if err == nil {
				err = check(pattern, args[2].Constant)
			}
			if err != nil {
				return nil, err
			}
		}
		return withPattern(step)(args)
	}
}

func compilePattern(source string) (*regexp.Regexp, error) {
	pattern, err := regexp.Compile(source)
	if err != nil {
		return nil, fmt.Errorf("%w; write the pattern in RE2 syntax", err)
	}
	return pattern, nil
}

func groupOf(pattern *regexp.Regexp, groups *batch.Column, row int) (int, error) {
	var group int64
	if groups.Type == batch.Int {
		group = groups.Ints[row]
	} else {
		group = int64(pattern.SubexpIndex(view(groups.Text(row))))
	}
	if group < 0 || group > int64(pattern.NumSubexp()) {
		return 0, fmt.Errorf("the pattern has no group %.100s; number its round brackets from 1, or name one as (?P<name>...)", groups.AppendJSON(nil, row))
	}
	return int(group), nil
}

func checkGroup(pattern *regexp.Regexp, group *batch.Column) error {
	_, err := groupOf(pattern, group, 0)
	return err
}

var templateReference = regexp.MustCompile(`\$(?:\$|\{([\pL\p{Nd}_]+)\}|([\pL\p{Nd}_]+))`)

func checkTemplate(pattern *regexp.Regexp, template *batch.Column) error {
	return checkReferences(pattern, view(template.Text(0)))
}

// checkReferences refuses a group that the pattern lacks, which regexp would replace with nothing.
func checkReferences(pattern *regexp.Regexp, template string) error {
	for _, reference := range templateReference.FindAllStringSubmatch(template, -1) {
		name := reference[1] + reference[2]
		number, err := strconv.Atoi(name)
		isNumber := err == nil && strconv.Itoa(number) == name && number <= pattern.NumSubexp()
		if name != "" && !isNumber && pattern.SubexpIndex(name) < 0 {
			return fmt.Errorf("the pattern has no group %.100q; write $$ for a dollar sign, and ${1} ($${1} in a job file) where a letter, a digit or _ follows a group", name)
		}
	}
	return nil
}

func matches(c *call, row int, pattern *regexp.Regexp) {
	c.out.AppendBool(pattern.MatchString(c.args[0].text(row)))
}

// allMatches fails the row if the budget cannot hold where they are.
func allMatches(c *call, row int, pattern *regexp.Regexp) (found [][]int, ok bool) {
	each := 24 + 16*(pattern.NumSubexp()+1)
	found = pattern.FindAllStringSubmatchIndex(c.args[0].text(row), max(c.room(), 0)/each+1)
	return found, c.reserve(row, each*len(found))
}

func extract(c *call, row int, pattern *regexp.Regexp, group int) {
	text := c.args[0].text(row)
	if match := pattern.FindStringSubmatchIndex(text); match == nil || match[2*group] < 0 {
		c.setNull(row)
	} else {
		c.out.AppendString(text[match[2*group]:match[2*group+1]])
	}
}

func extractAll(c *call, row int, pattern *regexp.Regexp, group int) {
	found, ok := allMatches(c, row, pattern)
	if !ok {
		return
	}
	for _, match := range found {
		if match[2*group] < 0 {
			c.out.OpenItems().AppendNull()
		} else {
			c.out.OpenItems().AppendString(c.args[0].text(row)[match[2*group]:match[2*group+1]])
		}
	}
	c.out.EndList()
}

func replaceMatches(c *call, row int, pattern *regexp.Regexp) {
	text, template := c.args[0].text(row), c.args[2].text(row)
	if c.args[1].mask|c.args[2].mask != constantMask && !c.check(row, checkReferences(pattern, template)) {
		return
	}
	found, ok := allMatches(c, row, pattern)
	if !ok {
		return
	}
	copied, references := 0, strings.Count(template, "$")
	for _, match := range found {
		if !c.reserve(row, len(template)+references*(match[1]-match[0])) {
			return
		}
		c.out.Bytes = pattern.ExpandString(append(c.out.Bytes, text[copied:match[0]]...), template, text, match)
		copied = match[1]
	}
	c.out.AppendString(text[copied:])
}

func splitAtMatches(c *call, row int, pattern *regexp.Regexp) {
	// Each part costs the place of a match, a string, and its offset in the result.
	const each = 64
	parts := pattern.Split(c.args[0].text(row), max(c.room(), 0)/each+1)
	if !c.reserve(row, each*len(parts)) {
		return
	}
	for _, part := range parts {
		c.out.OpenItems().AppendString(part)
	}
	c.out.EndList()
}
