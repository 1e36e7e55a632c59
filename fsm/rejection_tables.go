package fsm

import (
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// Refusals is for generated code, which builds every rejection ahead of time so
// that a refusal allocates nothing. The function returns those with one cause,
// indexed by state. Only the states in which that cause can arise have one.
func Refusals[S State, E Event](table *fsmimpl.Table[S, E]) func(kind error, event, reason string) []Rejection {
	table.Resolve()
	causes, states, explained := causesOf(table)
	places := placesOf(table)
	// Most causes arise in few states. So the lists overlap in one array, each
	// at an offset where the entries that it needs are free.
	offsets := make(map[cause]int, len(causes))
	all := make([]Rejection, 0, len(table.States)*(len(table.Events)+1))
	next := 0
	for i, why := range causes {
		lowest, highest := int(slices.Min(states[why])), int(slices.Max(states[why]))
		offset := max(next-lowest, 0)
		for slices.ContainsFunc(states[why], func(s S) bool { return offset+int(s) < len(all) && all[offset+int(s)].cause != nil }) {
			offset++
		}
		all = append(all, make([]Rejection, max(offset+highest+1-len(all), 0))...)
		for _, s := range states[why] {
			all[offset+int(s)] = Rejection{&places[s], &causes[i]}
		}
		offsets[why], next = offset, offset+lowest+1
		causes[i].explained = explained[why]
	}
	return func(kind error, event, reason string) []Rejection {
		return all[offsets[cause{kind: kind, event: event, reason: reason}]:]
	}
}

// causesOf lists the ways in which a move can be refused, the states of each, and
// those that are a guard's else.
func causesOf[S State, E Event](table *fsmimpl.Table[S, E]) (causes []cause, states map[cause][]S, explained map[cause]bool) {
	states, explained = map[cause][]S{}, map[cause]bool{}
	add := func(why cause, in []S) {
		if known := states[why]; known != nil {
			states[why] = append(known, in...)
		} else {
			causes, states[why] = append(causes, why), slices.Clip(in)
		}
	}
	everywhere := append([]S{0}, table.AllStates()...)
	for _, event := range table.Events {
		add(cause{kind: ErrIllegal, event: event.Name}, everywhere)
	}
	regions := table.HasRegions()
	for _, row := range table.Rows {
		if row.Event == "" {
			break // the rest are automatic
		}
		from := row.From
		if regions {
			from = nil
			for _, leaf := range row.From {
				from = append(from, table.Outermost(leaf))
			}
		}
		for _, guard := range row.Guards {
			why := cause{kind: ErrGuard, event: row.Event, reason: reasonOf(guard)}
			if add(why, from); guard.Else != "" {
				explained[why] = true
			}
		}
		for _, invariant := range row.Invariants {
			add(cause{kind: ErrInvariant, event: row.Event, reason: invariant.Name}, from)
		}
		if table.Transitions[row.Number-1].Defer {
			add(cause{kind: ErrGuard, event: row.Event, reason: fsmimpl.QueueFull}, from)
		}
	}
	return causes, states, explained
}

func placesOf[S State, E Event](table *fsmimpl.Table[S, E]) []place {
	places := make([]place, len(table.States))
	for s, state := range table.States {
		places[s] = place{machine: table.Name, state: state.Name}
	}
	for _, row := range table.Rows {
		for _, s := range row.From {
			// Rows come grouped by event, so a repeat is always the last one.
			allowed := places[s].allowed
			if !row.Ignore && row.Event != "" && (len(allowed) == 0 || allowed[len(allowed)-1] != row.Event) {
				places[s].allowed = append(places[s].allowed, row.Event)
			}
		}
	}
	return places
}

// Rejections is [Refusals] for the files that the first release generated. The
// result is indexed by state and then by slot: one slot for each event, then
// those that the rows name.
func Rejections[S State, E Event](table *fsmimpl.Table[S, E]) [][]Rejection {
	illegal := make([]cause, len(table.Events))
	for i, event := range table.Events {
		illegal[i] = cause{kind: ErrIllegal, event: event.Name}
	}
	places := placesOf(table)
	slots := make([][]Rejection, len(table.States))
	for s := range table.States {
		slots[s] = make([]Rejection, len(illegal))
		for i := range illegal {
			slots[s][i] = Rejection{&places[s], &illegal[i]}
		}
	}
	fill := func(states []S, slot int, why *cause) {
		for _, s := range states {
			if missing := slot + 1 - len(slots[s]); missing > 0 {
				slots[s] = append(slots[s], make([]Rejection, missing)...)
			}
			slots[s][slot] = Rejection{&places[s], why}
		}
	}
	for _, row := range table.Rows {
		for _, guard := range row.Guards {
			fill(row.From, guard.Slot, &cause{kind: ErrGuard, event: row.Event, reason: reasonOf(guard)})
		}
		for _, invariant := range row.Invariants {
			fill(row.From, invariant.Slot, &cause{kind: ErrInvariant, event: row.Event, reason: invariant.Name})
		}
	}
	return slots
}

func reasonOf(guard fsmimpl.Guard) string {
	if guard.Else != "" {
		return guard.Else
	}
	return guard.If
}
