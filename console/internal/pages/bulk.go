package pages

import "github.com/fsmkit/fsmkit/console/internal/inspect"

// A Bulk is the page for one event at many entries: its form, its preview, and then its progress.
type Bulk struct {
	Frame
	Event  string
	Inputs []inspect.Input
	// Either All is set, for the entries that match the filters, or some are Chosen.
	All     bool
	Filters Filters
	Chosen  int
	// URL is the page's own link, and Back the list's.
	URL, Back string
	Attempt

	// Accepted is how many entries take the event in the preview, and Secrets are its hidden arguments.
	Accepted int
	Secrets  []inspect.Change
	Groups   []Group
	// Pending names the entries that are still to move.
	Pending  string
	Progress *Progress
}

func (Bulk) template() string { return "bulk.html" }

// Form returns the inputs with what has been typed into them.
func (b Bulk) Form() Form { return Form{ID: "arg", Inputs: b.Inputs, Typed: b.Typed} }

// Refused returns how many entries are not moved.
func (b Bulk) Refused() int {
	n := 0
	for _, group := range b.Groups {
		if group.Refused {
			n += group.Count
		}
	}
	return n
}

// Handled returns how many entries have been moved or passed over.
func (b Bulk) Handled() int { return b.Progress.Moved + b.Refused() }

// Total returns how many entries the event was confirmed for.
func (b Bulk) Total() int { return b.Handled() + b.Progress.Left }

// A Group is entries with one outcome, which is a move or else Text.
type Group struct {
	Count    int
	Refused  bool
	Effect   *inspect.Effect
	Text     string
	Examples []Link
}

// More returns how many of the entries are not among the examples.
func (g Group) More() int { return g.Count - len(g.Examples) }

// Progress is how far a confirmed form has got.
type Progress struct {
	Moved, Left int
	// Skipped has the parts of the form that name the entries which were passed over.
	Skipped map[string]string
}
