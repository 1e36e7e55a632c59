// Package pairs tests a machine against a table of transitions that was not
// derived from its spec, on every pair of a state and an event.
//
// A table has one "from event to" row a line. A pair with several rows has
// several outcomes, and a pair with none must be refused. Two comments name the
// first state and those with no way out:
//
//	# initial: closed
//	# terminal: broken removed
//
// The package imports the standard library and fsm.
package pairs

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/fsmkit/fsmkit/fsm"
)

// Test fails t wherever the new machine m departs from the table in the file.
// An event that takes arguments needs samples, enough to reach each outcome.
func Test[M fsm.Machine[S], S fsm.State, E fsm.Event](t *testing.T, file string, def *fsm.Definition[M, S, E], m M, samples []E) {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if err := compare(string(text), def, m, samples); err != nil {
		t.Errorf("%s departs from %s:\n%v", def.Name(), file, err)
	}
}

func compare[M fsm.Machine[S], S fsm.State, E fsm.Event](text string, def *fsm.Definition[M, S, E], m M, samples []E) error {
	tab, err := parseTable(text)
	if err != nil {
		return err
	}
	events, err := sampleEvents(def, tab.events, samples)
	if err != nil {
		return err
	}
	machines := reach(def, m, events)

	var used []string
	for _, row := range def.Rows() {
		used = insert(used, row.Event)
	}
	errs := []error{
		same("initial state", []string{m.State().String()}, []string{tab.initial}),
		same("events", used, tab.events),
		same("states reached", slices.Sorted(maps.Keys(machines)), tab.states),
	}
	for _, state := range slices.Sorted(maps.Keys(machines)) {
		m := machines[state]
		if m.IsFinal() != slices.Contains(tab.terminal, state) {
			errs = append(errs, fmt.Errorf("%s: IsFinal is %t", state, m.IsFinal()))
		}
		for _, event := range tab.events {
			errs = append(errs, comparePair(def, m, events[event], tab.targets[pair{state, event}]))
		}
	}
	return errors.Join(errs...)
}

// sampleEvents returns the samples by name, with a bare event for each name
// that has none.
func sampleEvents[M fsm.Machine[S], S fsm.State, E fsm.Event](def *fsm.Definition[M, S, E], names []string, samples []E) (map[string][]E, error) {
	events := map[string][]E{}
	for _, e := range samples {
		events[e.EventName()] = append(events[e.EventName()], e)
	}
	for _, name := range names {
		if events[name] != nil {
			continue
		}
		e, err := def.ParseEvent(name, nil)
		if err != nil {
			return nil, err
		}
		events[name] = []E{e}
	}
	return events, nil
}

// reach returns a machine in each state that the events lead to from m.
func reach[M fsm.Machine[S], S fsm.State, E fsm.Event](def *fsm.Definition[M, S, E], m M, events map[string][]E) map[string]M {
	machines := map[string]M{}
	for queue := []M{m}; len(queue) > 0; queue = queue[1:] {
		m := queue[0]
		if _, seen := machines[m.State().String()]; seen {
			continue
		}
		machines[m.State().String()] = m
		for _, name := range slices.Sorted(maps.Keys(events)) {
			for _, e := range events[name] {
				if move, err := def.Apply(m, e); err == nil {
					queue = append(queue, move.After)
				}
			}
		}
	}
	return machines
}

func comparePair[M fsm.Machine[S], S fsm.State, E fsm.Event](def *fsm.Definition[M, S, E], m M, samples []E, want []string) error {
	name := fmt.Sprintf("%s in %s", samples[0].EventName(), m.State())
	var got []string
	for _, e := range samples {
		switch move, err := def.Apply(m, e); {
		case err == nil:
			got = insert(got, move.After.State().String())
		case !errors.Is(err, fsm.ErrIllegal):
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return same(name, got, want)
}

func same(what string, got, want []string) error {
	if slices.Equal(got, want) {
		return nil
	}
	return fmt.Errorf("%s: got %v, want %v", what, got, want)
}
