package match

import (
	"errors"
	"slices"
)

// mostMoves bounds an automaton, in which a run of optional terms has a move from each to every later one.
const mostMoves = 1_000_000

// automaton is a pattern as states, between which a partial match moves with each row.
type automaton struct {
	states []position
	entry  int
	// simple is set for a pattern that Flink accepts, which is then matched as Flink does:
	// a greedy loop gives no row back, and the first partial match to finish wins.
	simple bool
}

// position is a state: where in the pattern a partial match is.
type position struct {
	// moves has the preferred one first.
	moves []move
	// accepts is set if a match may end here, unless its last row fits one of acceptsUnless.
	accepts       bool
	acceptsUnless []int
	// tests lists the variables whose conditions decide the next move.
	tests []int
	// No variable below firstTested is tested from here on.
	firstTested int
}

// move maps a row to a variable, unless the row fits one of the greedy variables that it leaves behind.
type move struct {
	variable, to int
	unless       []int
}

func (p pattern) isSimple() bool {
	terms := []*node{p.root}
	if p.root.kind == sequenceNode {
		terms = p.root.parts
	}
	for i, term := range terms {
		if term.kind == repetitionNode {
			starOrOptional := term.isOptional() || term.least == 0 && term.most == unbounded
			if term.isOptional() && term.reluctant || term.isGreedyLoop() && i == len(terms)-1 || starOrOptional && i > 0 && terms[i-1].isGreedyLoop() {
				return false
			}
			term = term.parts[0]
		}
		if term.kind != variableNode || term.variable != i {
			return false
		}
	}
	return true
}

func (n *node) isOptional() bool   { return n.least == 0 && n.most == 1 }
func (n *node) isGreedyLoop() bool { return !n.reluctant && n.least != n.most && !n.isOptional() }

type opcode uint8

const (
	accept opcode = iota
	take
	// guard passes only a row that does not fit its variable.
	guard
	// split prefers next to other.
	split
)

type instruction struct {
	opcode
	variable, next, other int
}

// assembler makes Thompson's automaton, from the end backwards, and then removes the steps that take no row.
type assembler struct {
	automaton
	code []instruction
	// visitor has, for each instruction, the last state that reached it.
	visitor []*position
	size    int
}

func newAutomaton(p pattern) (automaton, error) {
	a := &assembler{automaton: automaton{simple: p.isSimple()}}
	a.entry = a.assemble(p.root, a.add(instruction{opcode: accept}))
	a.states, a.visitor = make([]position, len(a.code)), make([]*position, len(a.code))
	reached := make([]bool, len(a.code))
	reached[a.entry] = true
	for _, in := range a.code {
		reached[in.next] = reached[in.next] || in.opcode == take
	}
	for id := range a.states {
		if reached[id] {
			a.follow(&a.states[id], id, nil)
		}
		if a.size > mostMoves {
			return automaton{}, errors.New("the pattern has too many optional terms in a row; write A{0,9} in place of (A?){9}, or use * and limit count(A) in its condition")
		}
	}
	a.findTests(len(p.variables))
	return a.automaton, nil
}

func (a *assembler) add(in instruction) int {
	a.code = append(a.code, in)
	return len(a.code) - 1
}

// assemble returns the first instruction of a node that is followed by next.
func (a *assembler) assemble(n *node, next int) int {
	switch n.kind {
	case variableNode:
		return a.add(instruction{opcode: take, variable: n.variable, next: next})
	case sequenceNode:
		for _, part := range slices.Backward(n.parts) {
			next = a.assemble(part, next)
		}
		return next
	case alternationNode:
		first := a.assemble(n.parts[len(n.parts)-1], next)
		for _, part := range slices.Backward(n.parts[:len(n.parts)-1]) {
			first = a.add(instruction{opcode: split, next: a.assemble(part, next), other: first})
		}
		return first
	default:
		return a.repeat(n, next)
	}
}

func (a *assembler) repeat(n *node, exit int) int {
	body := n.parts[0]
	if a.simple && n.isGreedyLoop() {
		exit = a.add(instruction{opcode: guard, variable: body.variable, next: exit})
	}
	choose := func(again int) instruction {
		// Of a simple pattern's matches that end on one row, Flink gives that with the longest early terms.
		if n.reluctant && !a.simple {
			return instruction{opcode: split, next: exit, other: again}
		}
		return instruction{opcode: split, next: again, other: exit}
	}
	first := exit
	if n.most == unbounded {
		first = a.add(instruction{})
		loop := choose(a.assemble(body, first))
		a.code[first] = loop
	}
	for range n.most - n.least {
		first = a.add(choose(a.assemble(body, first)))
	}
	for range n.least {
		first = a.assemble(body, first)
	}
	return first
}

// follow adds the moves that an instruction leads to. Those that are worse than ending the match are left out.
func (a *assembler) follow(s *position, id int, unless []int) {
	if s.accepts || a.visitor[id] == s {
		return
	}
	a.visitor[id], a.size = s, a.size+1+len(unless)
	switch in := a.code[id]; in.opcode {
	case accept:
		s.accepts, s.acceptsUnless = true, unless
	case take:
		s.moves = append(s.moves, move{variable: in.variable, to: in.next, unless: unless})
	case guard:
		a.follow(s, in.next, append(slices.Clip(unless), in.variable))
	case split:
		a.follow(s, in.next, unless)
		a.follow(s, in.other, unless)
	}
}

func (a *assembler) findTests(variables int) {
	lister := make([]*position, variables)
	for id := range a.states {
		s := &a.states[id]
		s.firstTested = variables
		for _, m := range s.moves {
			for _, variable := range slices.Concat(m.unless, []int{m.variable}, a.states[m.to].acceptsUnless) {
				if lister[variable] != s {
					lister[variable], s.tests, s.firstTested = s, append(s.tests, variable), min(s.firstTested, variable)
				}
			}
		}
	}
	for changed := true; changed; {
		changed = false
		for id := range a.states {
			s := &a.states[id]
			for _, m := range s.moves {
				if later := a.states[m.to].firstTested; later < s.firstTested {
					s.firstTested, changed = later, true
				}
			}
		}
	}
}
