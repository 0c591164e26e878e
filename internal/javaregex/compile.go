package javaregex

import (
	"fmt"
	"slices"
	"unicode/utf8"
)

const mostSteps = 50_000

type opcode uint8

const (
	opMatch opcode = iota
	opLiteral
	opSet
	// opRun takes as many characters of a set as it can, and gives them back one at a time.
	opRun
	opAssert
	opSave
	// opFork tries next and then other.
	opFork
)

type instruction struct {
	op          opcode
	assertion   assertion
	next, other int32
	// slot is the bound that an opSave sets, or the number of an opFork or opRun among those.
	slot    int
	literal string
	chars   *lookup
}

// lookup is a set that is quick for ASCII.
type lookup struct {
	ascii [256]bool
	set   set
}

// Pattern is a compiled regular expression. Many goroutines may use one at once.
type Pattern struct {
	program       []instruction
	start         int32
	groups, forks int
	// starts has the bytes at which a match can begin, after the start of the text.
	starts [256]bool
	// anchored is set if none can begin there, and prefix if all begin with it.
	anchored bool
	prefix   string
}

// Groups returns the number of capturing groups.
func (p *Pattern) Groups() int { return p.groups }

// exits says where to go on after a node. Java ends a loop at a round that takes nothing, so
// the way differs for as long as the round has been empty. This leaves no cycle that takes nothing.
type exits struct{ empty, moved int32 }

type placed struct {
	node *node
	exits
}

type compiler struct {
	*Pattern
	entries map[placed]int32
	lookups map[*node]*lookup
	steps   int
}

func compile(root *node, groups int) *Pattern {
	c := &compiler{Pattern: &Pattern{groups: groups, anchored: true}, entries: map[placed]int32{}, lookups: map[*node]*lookup{}}
	match := c.emit(instruction{op: opMatch})
	c.start = c.entry(root, exits{match, match})
	c.findStarts(c.start, make([]bool, len(c.program)))
	first := &c.program[c.start]
	for first.op == opSave {
		first = &c.program[first.next]
	}
	c.prefix = first.literal
	return c.Pattern
}

func (c *compiler) emit(in instruction) int32 {
	if in.op == opFork || in.op == opRun {
		in.slot, c.forks = c.forks, c.forks+1
	}
	c.program = append(c.program, in)
	return int32(len(c.program) - 1)
}

func (c *compiler) entry(n *node, to exits) int32 {
	if c.steps++; c.steps > mostSteps {
		unsupported(fmt.Sprintf("a pattern of over %d parts, with its counts written out,", mostSteps), "use smaller counts, or * and a test of the length")
	}
	if !n.nullable {
		to.empty = to.moved
	}
	at, known := c.entries[placed{n, to}]
	if !known {
		at = c.build(n, to)
		c.entries[placed{n, to}] = at
	}
	return at
}

func (c *compiler) build(n *node, to exits) int32 {
	switch n.kind {
	case literalNode:
		return c.emit(instruction{op: opLiteral, literal: string(n.literal), next: to.moved})
	case setNode:
		return c.emit(instruction{op: opSet, chars: c.lookup(n), next: to.moved})
	case assertionNode:
		return c.emit(instruction{op: opAssert, assertion: n.assertion, next: to.empty})
	case sequenceNode:
		for _, part := range slices.Backward(n.parts) {
			to = exits{c.entry(part, to), c.entry(part, exits{to.moved, to.moved})}
		}
		return to.empty
	case choiceNode:
		at := c.entry(n.parts[len(n.parts)-1], to)
		for _, part := range slices.Backward(n.parts[:len(n.parts)-1]) {
			at = c.emit(instruction{op: opFork, next: c.entry(part, to), other: at})
		}
		return at
	case groupNode:
		save := func(slot int, next int32) int32 { return c.emit(instruction{op: opSave, slot: slot, next: next}) }
		moved := save(2*n.group+1, to.moved)
		ends := exits{moved, moved}
		if to.empty != to.moved {
			ends.empty = save(2*n.group+1, to.empty)
		}
		return save(2*n.group, c.entry(n.parts[0], ends))
	default:
		return c.repeat(n, to)
	}
}

// repeat builds the rounds from the last to the first. Only the first can be reached with nothing taken.
func (c *compiler) repeat(n *node, to exits) int32 {
	body := n.parts[0]
	optional := func(fork, exit, again int32) int32 {
		round := c.entry(body, exits{exit, again})
		if c.program[fork].next, c.program[fork].other = round, exit; n.lazy {
			c.program[fork].next, c.program[fork].other = exit, round
		}
		return fork
	}
	again, rounds := to.moved, n.max
	if n.max == unbounded {
		if body.kind == setNode && !n.lazy {
			again = c.emit(instruction{op: opRun, chars: c.lookup(body), next: to.moved})
		} else {
			loop := c.emit(instruction{op: opFork})
			again = optional(loop, to.moved, loop)
		}
		if rounds = n.min; to.empty != to.moved {
			rounds = max(rounds, 1)
		}
	} else if rounds == 0 {
		return to.empty
	}
	for round := rounds; round > 0; round-- {
		exit := to.moved
		if round == 1 {
			exit = to.empty
		}
		if round > n.min {
			again = optional(c.emit(instruction{op: opFork}), exit, again)
		} else {
			again = c.entry(body, exits{exit, again})
		}
	}
	return again
}

func (c *compiler) lookup(n *node) *lookup {
	if c.lookups[n] == nil {
		chars := &lookup{set: n.set}
		for char := range rune(utf8.RuneSelf) {
			chars.ascii[char] = n.set.has(char)
		}
		c.lookups[n] = chars
	}
	return c.lookups[n]
}

func (c *compiler) findStarts(at int32, seen []bool) {
	in := &c.program[at]
	if seen[at] || in.op == opAssert && in.assertion == textStart {
		return
	}
	seen[at] = true
	switch in.op {
	case opLiteral:
		c.starts[in.literal[0]], c.anchored = true, false
		return
	case opMatch, opSet, opRun:
		c.anchored = false
		for b := range c.starts {
			if utf8.RuneStart(byte(b)) && (in.op == opMatch || b >= utf8.RuneSelf || in.chars.ascii[b]) {
				c.starts[b] = true
			}
		}
		if in.op != opRun {
			return
		}
	case opFork:
		c.findStarts(in.other, seen)
	case opAssert, opSave:
	}
	c.findStarts(in.next, seen)
}
