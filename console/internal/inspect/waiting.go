package inspect

import (
	"cmp"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// A Wait is an active state, and what would move the machine on from it.
type Wait struct {
	// State is empty for the machine itself.
	State  string
	Number int
	// Done marks a final state inside a parent.
	Leaf, Done bool
	Ways       []Way
}

// A Way is a row that leaves a state, or a running clock, or both.
type Way struct {
	// Event is empty for an automatic row, and then WhenDone means that it waits for the state to be done.
	Event              string
	WhenDone, Internal bool
	To                 []string
	// Blocked is the reason of a guard that refuses it now. Needs has the guards that read the event.
	Blocked string
	Needs   []string
	// Due is zero unless a clock will fire the event.
	Due time.Time
}

// A Panic is one that a guard raised. Row and Guard are their indexes.
type Panic struct {
	Row, Guard int
	Message    string
}

// A carefulMachines takes a guard that panics for one that refuses, and notes the panic.
type carefulMachines struct {
	fsmimpl.Machines
	panics map[int]error
}

func (c carefulMachines) Holds(m Machine, test int) bool {
	var err error
	defer func() {
		if err != nil {
			c.panics[test] = err
		}
	}()
	defer fsmimpl.Rescue(&err)
	return c.Machines.Holds(m, test)
}

// panicOf returns the first that has been noted among the guards of some rows.
func (c carefulMachines) panicOf(rows ...fsmimpl.Row) *Panic {
	for _, row := range rows {
		for i, guard := range row.Guards {
			if err := c.panics[guard.Test]; err != nil {
				return &Panic{Row: row.Number - 1, Guard: i, Message: err.Error()}
			}
		}
	}
	return nil
}

// waits returns those of m's leaves, and then those of their parents, from the inside out.
func (in *Inspector) waits(m Machine, clocks []fsmimpl.Clock, guards carefulMachines) []Wait {
	if m.IsFinal() {
		return nil
	}
	ways := in.waysOut(m, guards)
	for _, clock := range clocks {
		state, event := clock.Timeout.State, clock.Timeout.Event
		i := slices.IndexFunc(ways[state], func(way Way) bool { return way.Event == event })
		if i < 0 {
			i, ways[state] = len(ways[state]), append(ways[state], Way{Event: event})
		}
		ways[state][i].Due = clock.At
	}
	states := in.def.Leaves(m)
	for _, s := range slices.Backward(in.def.AppendStates([]uint16{0}, m)) {
		if !in.def.IsLeaf(s) {
			states = append(states, s)
		}
	}
	waits := make([]Wait, len(states))
	for i, s := range states {
		waits[i] = Wait{State: in.def.States[s].Name, Number: int(s), Leaf: in.def.IsLeaf(s), Done: in.def.States[s].EndsParent, Ways: ways[s]}
	}
	return waits
}

// waysOut returns the rows with a target that m can reach, by the state that they are written for.
func (in *Inspector) waysOut(m Machine, guards carefulMachines) map[uint16][]Way {
	type key struct {
		row    int
		event  string
		source uint16
	}
	ways, seen := map[uint16][]Way{}, map[key]bool{}
	automatic := fsmimpl.Event{}
	for _, event := range append(slices.Clip(in.def.Events), automatic) {
		for _, leaf := range in.def.Leaves(m) {
			for _, row := range in.def.Rows(leaf, event.Name) {
				if row.Any {
					row.Source = 0
				}
				way := in.wayOf(m, row, guards)
				way.Internal = event.Internal
				if k := (key{row.Number, row.Event, row.Source}); row.To != 0 && !seen[k] {
					seen[k], ways[row.Source] = true, append(ways[row.Source], way)
				}
				if way.Blocked == "" && way.Needs == nil && !row.Done {
					break // no later row is tried
				}
			}
		}
	}
	return ways
}

func (in *Inspector) wayOf(m Machine, row fsmimpl.Row, guards carefulMachines) Way {
	way := Way{Event: row.Event, WhenDone: row.Done}
	for _, s := range append([]uint16{row.To}, row.AlsoTo...) {
		way.To = append(way.To, in.def.States[s].Name)
	}
	for _, guard := range row.Guards {
		if guard.Test == 0 {
			way.Needs = append(way.Needs, Shorten(guard.If, shortValue))
			continue
		}
		if guards.Holds(m, guard.Test) {
			continue
		}
		way.Blocked = reasonOf(guard)
		if guards.panicOf(row) != nil {
			way.Blocked = panicReason
		}
		break
	}
	return way
}

// reasonOf says why a guard refuses. Its condition alone would read as if it were true.
func reasonOf(guard fsmimpl.Guard) string {
	return cmp.Or(guard.Else, "needs "+Shorten(guard.If, shortValue))
}

const panicReason = "its guard panics"
