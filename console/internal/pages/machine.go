package pages

import (
	"time"

	"github.com/fsmkit/fsmkit/console/internal/inspect"
)

// A Machine is the page with a diagram and the number of entries in each state.
type Machine struct {
	Frame
	Name    string
	Scope   Scope
	Diagram Diagram
	// Counted is zero until there are counts, and Failed means that the last try gave none.
	Counted     time.Time
	Failed      bool
	Total, Live int
	// All lists every entry, and Stuck those that have not moved for a day.
	All, Stuck string
}

func (Machine) template() string { return "machine.html" }

// A StateCount is a state, how many entries are in it, and the link to them.
type StateCount struct {
	inspect.State
	Count int
	URL   string
}

// A List is a page of entries.
type List struct {
	Frame
	Name   string
	Scope  Scope
	States []inspect.State
	// The filters, as typed.
	State, Stuck, ID string
	Indexes          Form
	Filtered         bool
	// Refusal says what is wrong with them.
	Refusal string

	Rows []Row
	// Empty says why there are none.
	Empty string
	// Clear, First and Next are links, or empty.
	Clear, First, Next string
	// Searched is how many entries have been looked at, if the search stopped at its limit.
	// It goes on by itself while Stop is set.
	Searched int
	Stop     string
}

func (List) template() string { return "list.html" }

// A Row is one entry in a list. It has only a key, a link and Corrupt if it does not decode.
type Row struct {
	Namespace, ID, URL string
	Corrupt            string
	Leaves             []string
	Final              bool
	Indexed            []inspect.Value
	Created, Updated   time.Time
}

// StuckChoices returns the durations to offer, with the one in the link.
func (l List) StuckChoices() []Link {
	choices := []Link{{Text: "5 minutes", URL: "5m"}, {Text: "an hour", URL: "1h"}, {Text: "a day", URL: "24h"}, {Text: "a week", URL: "168h"}, {Text: "30 days", URL: "720h"}}
	for i := range choices {
		if choices[i].Current = choices[i].URL == l.Stuck; choices[i].Current {
			return choices
		}
	}
	if l.Stuck != "" {
		choices = append(choices, Link{l.Stuck, l.Stuck, true})
	}
	return choices
}

// Span is the number of columns after an entry's key.
func (l List) Span() int { return len(l.Indexes.Inputs) + 3 }
