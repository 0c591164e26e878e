package javaregex

import (
	"strconv"
	"strings"
)

func (p *parser) repeated(body *node) *node {
	n := &node{kind: repeatNode, parts: []*node{body}, max: unbounded}
	switch {
	case p.take("*"):
	case p.take("+"):
		n.min = 1
	case p.take("?"):
		n.max = 1
	case p.take("{"):
		least, most, isRange := strings.Cut(p.upTo("}"), ",")
		if n.min = p.count(least); !isRange {
			n.max = n.min
		} else if most != "" {
			n.max = p.count(most)
		}
		if n.max < n.min {
			invalid("a count's range is backwards")
		}
	default:
		return body
	}
	if p.take("+") {
		unsupported("a possessive quantifier, such as *+ or ++,", "remove its last +")
	}
	if n.min == 0 && n.max > 1 && body.onlyAsserts() {
		// Java then takes no round, and so leaves the groups within unset.
		n.max = 0
	}
	n.lazy, n.nullable = p.take("?"), n.min == 0 || body.nullable
	return n
}

func (p *parser) count(digits string) int {
	if p.comments {
		digits = strings.TrimSpace(digits)
	}
	n, err := strconv.ParseUint(digits, 10, 31)
	if err != nil {
		invalid("a { is not followed by a count")
	}
	return int(n)
}
