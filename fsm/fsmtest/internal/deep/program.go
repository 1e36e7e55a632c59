package deep

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// LongestLoop is the most events that a loop has.
const LongestLoop = 6

// Program returns the statements that make a machine with some data, and fire events at it.
func (p Printer) Program(table *fsmimpl.Table, goName string, data reflect.Value, events []reflect.Value) []string {
	lines := []string{"m := New" + goName + "()"}
	isAutomatic := func(row fsmimpl.Transition) bool { return len(row.Events) == 0 }
	if data.NumField() > 0 || table.HasRegions() || slices.ContainsFunc(table.Transitions, isAutomatic) {
		lines[0] = fmt.Sprintf("m, _ := New%s(%s)", goName, p.Value(data))
	}
	// A long sequence has few different events, which may be large.
	texts := map[reflect.Value]string{}
	fires := make([]string, len(events))
	for i, e := range events {
		if texts[e] == "" {
			texts[e] = "m.Fire(" + p.Members(e) + ")"
		}
		fires[i] = texts[e]
	}
	for len(fires) > 0 {
		period, times := repetition(fires)
		if times == 1 {
			lines = append(lines, fires[0])
		} else {
			lines = append(lines, fmt.Sprintf("for range %d { %s }", times, strings.Join(fires[:period], "; ")))
		}
		fires = fires[period*times:]
	}
	return lines
}

// repetition finds how many of the first lines repeat, and how often, so as to
// cover the most. It returns 1 and 1 if none repeat enough to be worth a loop.
func repetition(lines []string) (period, times int) {
	const fewest = 4
	period, times = 1, 1
	for p := 1; p <= LongestLoop; p++ {
		n := 1
		for (n+1)*p <= len(lines) && slices.Equal(lines[:p], lines[n*p:(n+1)*p]) {
			n++
		}
		if n >= fewest && n*p > period*times {
			period, times = p, n
		}
	}
	return period, times
}

// StateName names a machine's state and, if that is parallel, its leaves.
func StateName(def *fsmimpl.Definition, m fsmimpl.AnyMachine) string {
	state := def.States[def.State(m)]
	if !state.Parallel {
		return state.Name
	}
	var leaves []string
	for _, leaf := range def.Leaves(m) {
		leaves = append(leaves, def.States[leaf].Name)
	}
	return state.Name + " [" + strings.Join(leaves, ", ") + "]"
}
