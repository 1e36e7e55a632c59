package pages

import (
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/console/internal/inspect"
)

// An Entry is the page of one machine: a stored one, or with Play the simulator's.
type Entry struct {
	Frame
	ID, Namespace string
	inspect.Snapshot
	// Warning says why a part of the snapshot is missing.
	Warning                   string
	Diagram                   Diagram
	Created, Updated, Expires time.Time
	// URL is the page's own link, which forms are sent to. With a field's name after it, ValueURL leads to all of that.
	URL, ValueURL string
	// Events has the choices to show, and Internal the rest.
	Events   []Event
	Internal []inspect.Choice
	Waiting  []Wait
	// Parent is nil unless the entry is a child.
	Parent   *Link
	Families []*Family
	// Seen names what is on screen, for a form to send back.
	Seen     string
	Timeline Timeline
	// Override and Purge are links, for those who may follow them.
	Override, Purge string
	Play            *Play
}

func (Entry) template() string { return "entry.html" }

// A Wait is an active state, and what it is waiting for.
type Wait struct {
	inspect.Wait
	// Since is zero in the simulator, and Doc is empty outside it.
	Since time.Time
	Doc   string
	// Job and Children are nil unless the state has those.
	Job      *Job
	Children *Family
}

// IsShown reports whether there is anything to say of the state.
func (w Wait) IsShown() bool { return w.Leaf || len(w.Ways) > 0 || w.Job != nil || w.Children != nil }

// An Event is a choice and its form.
type Event struct {
	inspect.Choice
	// Allowed means that the user may fire it.
	Allowed bool
	// Doc and Place, which is that of a panic, are only for the simulator.
	Doc, Place string
	Attempt    *Attempt
}

// Form returns the inputs with what has been typed into them.
func (e Event) Form() Form {
	form := Form{ID: "event-" + slug(e.Event), Inputs: e.Inputs}
	if e.Attempt != nil {
		form.Typed = e.Attempt.Typed
	}
	return form
}

// An Attempt is a form that has been sent and has changed nothing yet.
type Attempt struct {
	Typed  inspect.Typed
	Reason string
	// Either Refusal is set, or Effect is the preview.
	Refusal string
	Effect  *inspect.Effect
	// Ticket, if set, lets the form be confirmed.
	Ticket string
}

// Attempted opens an event's form with an attempt. It adds the event if the machine no
// longer offers it, so that what was typed is kept.
func (e *Entry) Attempted(event string, inputs []inspect.Input, attempt *Attempt) {
	i := slices.IndexFunc(e.Events, func(other Event) bool { return other.Event == event })
	if i < 0 {
		gone := inspect.Choice{Event: event, Reason: "not possible in this state", Inputs: inputs}
		e.Events, i = slices.Insert(e.Events, 0, Event{Choice: gone, Allowed: true}), 0
	}
	e.Events[i].Attempt = attempt
	if attempt.Effect != nil {
		e.Diagram.Next = attempt.Effect.Active
	}
}

// A Timeline is a page of an entry's records, newest first.
type Timeline struct {
	Records []inspect.Record
	// Note says why there are none, or why they stop.
	Note string
	// Complete means that the creation comes next. Older and Newest are links, or empty.
	Complete      bool
	Older, Newest string
}

// A Mend is the page for an override, or with Purge for that.
type Mend struct {
	Frame
	Purge         bool
	ID, Namespace string
	// URL is the page's own link, and Back the entry's.
	URL, Back string
	Seen      string
	// Text is the machine's JSON, or for a purge the id as typed.
	Text string
	// Base is the JSON that Text is an edit of.
	Base    string
	Clashes []inspect.Clash
	Attempt
}

func (Mend) template() string { return "mend.html" }
