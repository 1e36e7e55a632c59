package fsm

import (
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// Refusals is for generated code, which builds every rejection ahead of time so
// that a refusal allocates nothing. The function returns those with one cause,
// indexed by state. Only the states in which that cause can arise have one.
func Refusals(table *fsmimpl.Table) func(kind error, event, reason string) []Rejection {
	causes, states, places := refusalsOf(table)
	// Most causes arise in few states. So the lists overlap in one array, each
	// at an offset where the entries that it needs are free.
	offsets := make(map[cause]int, len(causes))
	all := make([]Rejection, 0, len(table.States)*(len(table.Events)+1))
	next := 0
	for i, why := range causes {
		lowest, highest := int(slices.Min(states[i])), int(slices.Max(states[i]))
		offset := max(next-lowest, 0)
		for slices.ContainsFunc(states[i], func(s uint16) bool { return offset+int(s) < len(all) && all[offset+int(s)].cause != nil }) {
			offset++
		}
		all = append(all, make([]Rejection, max(offset+highest+1-len(all), 0))...)
		for _, s := range states[i] {
			all[offset+int(s)] = Rejection{&places[s], &causes[i]}
		}
		why.explained = false
		offsets[why], next = offset, offset+lowest+1
	}
	return func(kind error, event, reason string) []Rejection {
		return all[offsets[cause{kind: kind, event: event, reason: reason}]:]
	}
}

// refusalsOf lists the ways in which a move can be refused, with the states of each, and
// what the refusals in each state have in common.
func refusalsOf(table *fsmimpl.Table) (causes []cause, states [][]uint16, places []place) {
	numbers := map[cause]int{}
	add := func(why cause, explained bool, in ...uint16) {
		i, known := numbers[why]
		if !known {
			i = len(causes)
			numbers[why] = i
			causes, states = append(causes, why), append(states, slices.Clip(in))
		} else {
			states[i] = append(states[i], in...)
		}
		causes[i].explained = causes[i].explained || explained
	}
	everywhere := append([]uint16{0}, table.AllStates()...)
	for _, event := range table.Events {
		add(cause{kind: ErrIllegal, event: event.Name}, false, everywhere...)
	}
	for _, state := range table.States {
		places = append(places, place{machine: table.Name, state: state.Name})
	}
	for leaf, row := range table.AllRows() {
		if row.Event == "" {
			continue
		}
		// Rows come grouped by event, so a repeat is always the last one.
		if allowed := places[leaf].allowed; !row.Ignore && (len(allowed) == 0 || allowed[len(allowed)-1] != row.Event) {
			places[leaf].allowed = append(places[leaf].allowed, row.Event)
		}
		state := table.Outermost(leaf)
		for _, guard := range row.Guards {
			add(cause{kind: ErrGuard, event: row.Event, reason: guard.Reason()}, guard.Else != "", state)
		}
		for _, invariant := range row.Invariants {
			add(cause{kind: ErrInvariant, event: row.Event, reason: invariant}, false, state)
		}
		if row.Defer {
			add(cause{kind: ErrGuard, event: row.Event, reason: fsmimpl.QueueFull}, false, state)
		}
	}
	return causes, states, places
}
