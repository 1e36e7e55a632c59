package fsmimpl

import (
	"cmp"
	"slices"
)

// A Transition is one of the spec's rows, as it is written there.
type Transition[S ~uint16] struct {
	// Number is its place, from 1, in the spec.
	Number int
	// From may have parents. It is empty if Any is set.
	From []S
	Any  bool
	// Events is empty for an automatic row.
	Events []string
	// To may be a parent, and is zero if the row leaves no state. AlsoTo has the rest of
	// a list of targets. For a history they have its parent, and Histories has its name.
	To                         S
	AlsoTo                     []S
	Histories                  []string
	Local, Done, Ignore, Defer bool
	Guards                     []Guard
	// Invariants names those that the row can break.
	Invariants []string
	// Sets names, for pictures, the fields that a row without a target assigns.
	Sets []string
}

// Resolve fills in Rows from Transitions, the first time that it is called. The
// compiler knows the result, but to write it out would take the states times
// the rows, and an edit to one row would change the lines of many.
func (t *Table[S, E]) Resolve() { t.resolved.Do(t.resolve) }

func (t *Table[S, E]) resolve() {
	t.buildTree()
	byEvent := map[string][]sourced[S]{}
	for i := range t.Transitions {
		row := &t.Transitions[i]
		invariants := make([]Invariant, len(row.Invariants))
		for j, name := range row.Invariants {
			invariants[j].Name = name
		}
		sources := row.From
		if row.Any {
			sources = []S{0}
		}
		events := row.Events
		if len(events) == 0 {
			events = []string{""}
		}
		for _, event := range events {
			for _, source := range sources {
				byEvent[event] = append(byEvent[event], sourced[S]{row, source, invariants})
			}
		}
	}
	leaves := t.leaves()
	for _, event := range t.Events {
		t.addRows(event.Name, byEvent[event.Name], leaves)
	}
	t.addRows("", byEvent[""], leaves)
}

// A sourced is a transition with one of its From, or with zero for Any.
type sourced[S ~uint16] struct {
	*Transition[S]
	source     S
	invariants []Invariant
}

// addRows adds an event's rows in the order that they are tried: innermost state
// first, "any" last, and none after one that has no guard.
func (t *Table[S, E]) addRows(event string, rows []sourced[S], leaves [][]S) {
	// Children have higher numbers than their parents.
	slices.SortStableFunc(rows, func(a, b sourced[S]) int { return cmp.Compare(b.source, a.source) })
	settled := make([]bool, len(t.States))
	// A row may name both a state and its parent, and is tried only once.
	tried := map[[2]int]bool{}
	for _, row := range rows {
		first := len(t.Rows)
		for _, leaf := range leaves[row.source] {
			pair := [2]int{row.Number, int(leaf)}
			if settled[leaf] || tried[pair] {
				continue
			}
			if settled[leaf] = len(row.Guards) == 0 && !row.Done; len(row.From) > 1 {
				tried[pair] = true
			}
			within := row.source
			if !row.Local {
				within = t.within(cmp.Or(row.source, leaf), row.To)
			}
			if len(t.Rows) == first || t.Rows[len(t.Rows)-1].Within != within {
				t.Rows = append(t.Rows, Row[S]{
					Number: row.Number, Event: event, To: t.Arrival(row.Transition, row.To), Within: within,
					Ignore: row.Ignore, Guards: row.Guards, Invariants: row.invariants,
				})
			}
			last := &t.Rows[len(t.Rows)-1]
			last.From = append(last.From, leaf)
		}
	}
}

// leaves returns, by state, the leaves that its rows cover. Those of "any", at
// zero, are not final.
func (t *Table[S, E]) leaves() [][]S {
	leaves := make([][]S, len(t.States))
	for i, state := range t.States {
		if i == 0 || len(t.tree[i].children) > 0 {
			continue
		}
		for s := S(i); s != 0; s = t.States[s].Parent {
			leaves[s] = append(leaves[s], S(i))
		}
		if !state.Final {
			leaves[0] = append(leaves[0], S(i))
		}
	}
	return leaves
}

// within returns the innermost state that contains both ends of a row and is neither.
func (t *Table[S, E]) within(from, to S) S {
	outer := t.States[from].Parent
	for outer != 0 && !t.In(t.States[to].Parent, outer) {
		outer = t.States[outer].Parent
	}
	return outer
}

// Arrival follows one of a row's targets through the initial states, as far as a
// leaf, a parallel state, or a parent in which a history decides.
func (t *Table[S, E]) Arrival(row *Transition[S], s S) S {
	if slices.ContainsFunc(t.Histories, func(h History[S]) bool { return h.Parent == s && slices.Contains(row.Histories, h.Name) }) {
		return s
	}
	for s != 0 && t.States[s].Initial != 0 {
		s = t.States[s].Initial
	}
	return s
}
