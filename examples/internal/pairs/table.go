package pairs

import (
	"fmt"
	"slices"
	"strings"
)

// A table says what a machine should do.
type table struct {
	initial  string
	terminal []string
	// states and events are sorted, and hold every name that a row uses.
	states, events []string
	// targets is sorted, and has no entry for a pair that must be refused.
	targets map[pair][]string
}

type pair struct{ state, event string }

func parseTable(text string) (table, error) {
	tab := table{targets: map[pair][]string{}}
	for line := range strings.Lines(text) {
		switch fields := strings.Fields(line); {
		case len(fields) == 0:
		case fields[0] == "#":
			tab.readComment(fields[1:])
		case len(fields) == 3:
			from, event, to := fields[0], fields[1], fields[2]
			tab.states = insert(insert(tab.states, from), to)
			tab.events = insert(tab.events, event)
			tab.targets[pair{from, event}] = insert(tab.targets[pair{from, event}], to)
		default:
			return table{}, fmt.Errorf("row %q: want from, event and to", line)
		}
	}
	return tab, nil
}

func (tab *table) readComment(words []string) {
	switch {
	case len(words) == 2 && words[0] == "initial:":
		tab.initial = words[1]
	case len(words) > 0 && words[0] == "terminal:":
		tab.terminal = words[1:]
	}
}

// insert adds name to a sorted set.
func insert(set []string, name string) []string {
	i, found := slices.BinarySearch(set, name)
	if found {
		return set
	}
	return slices.Insert(set, i, name)
}
