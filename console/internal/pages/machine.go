package pages

import (
	"time"

	"github.com/fsmkit/fsmkit/console/internal/inspect"
)

// A Machine is the page with a diagram and the number of entries in each state.
type Machine struct {
	Frame
	Name  string
	Scope Scope
	// ID is always empty, for the search box.
	ID      string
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

// Filters select entries. They are as typed.
type Filters struct {
	Scope                Scope
	State, Stuck, Parent string
	Indexes              Form
}

// Phrases returns the filters in words.
func (f Filters) Phrases() []string {
	phrases := []string{"in every namespace"}
	if f.Scope.Namespace != "" {
		phrases[0] = "in " + f.Scope.Namespace
	}
	if f.Parent != "" {
		phrases = append(phrases, "children of "+f.Parent)
	}
	if f.State != "" {
		phrases = append(phrases, "state "+f.State)
	}
	for _, field := range f.Indexes.Fields() {
		if field.Text != "" {
			phrases = append(phrases, field.Name+" "+field.Text)
		}
	}
	for _, choice := range f.StuckChoices() {
		if choice.Current {
			phrases = append(phrases, "stuck for "+choice.Text)
		}
	}
	return phrases
}

// A List is a page of entries.
type List struct {
	Frame
	Filters
	States []inspect.State
	// ID is set for a search by that, which takes no other filter.
	ID       string
	Filtered bool
	// Refusal says what is wrong with them.
	Refusal string

	Rows []Row
	// Total is how many match on all pages, if there are several and that is known.
	// More means that the count stopped there.
	Total int
	More  bool
	// Empty says why there are none, and Note why there may be more.
	Empty, Note string
	// Events are those that the user may fire at the entries.
	Events []string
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
	// Pick names it in a form.
	Pick    string
	Leaves  []string
	Final   bool
	Indexed []inspect.Value
	// Since is when it came into the state that it has been in longest.
	Created, Since time.Time
}

// StuckChoices returns the durations to offer, with the one in the link.
func (f Filters) StuckChoices() []Link {
	choices := []Link{{Text: "5 minutes", URL: "5m"}, {Text: "an hour", URL: "1h"}, {Text: "a day", URL: "24h"}, {Text: "a week", URL: "168h"}, {Text: "30 days", URL: "720h"}}
	for i := range choices {
		if choices[i].URL == f.Stuck {
			choices[i].Current = true
			return choices
		}
	}
	if f.Stuck != "" {
		choices = append(choices, Link{Text: f.Stuck, URL: f.Stuck, Current: true})
	}
	return choices
}

// ShowsNamespaces reports whether the rows can be of several.
func (l List) ShowsNamespaces() bool { return l.Scope.Namespace == "" || l.ID != "" }

// Span is the number of columns after an entry's key.
func (l List) Span() int { return len(l.Indexes.Inputs) + 3 }
