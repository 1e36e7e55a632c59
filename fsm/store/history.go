package store

import (
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
)

// A History is how a stored machine came to be as it is.
type History[M any, E fsm.Event] struct {
	// Initial is the machine that a replay starts from, as it was at the time Created. At first
	// that is the one which was created. It moves up to the latest record that is an Override or
	// Automatic, and past the records that [Policy.MaxHistory] has dropped. It is zero if the spec
	// has changed so that it no longer loads.
	Initial M
	Created time.Time
	// Records holds every move and override that is kept, oldest first.
	Records []Record[E]
}

// Events returns the events since Initial, for [fsm.Definition.Replay].
func (h History[M, E]) Events() []E {
	events := make([]E, 0, len(h.Records))
	for _, record := range h.Records {
		events = append(events, record.Event)
		if record.Override || record.Automatic {
			events = events[:0]
		}
	}
	return events
}

// A Record is one committed move, or an override.
type Record[E fsm.Event] struct {
	// Version is the machine's version after the move.
	Version uint64
	// Event is nil if Override or Automatic is set, or if the spec has since lost the event.
	Event E
	At    time.Time
	// EventName is the event's name, also if the spec has lost it.
	EventName string `json:",omitzero"`
	// ID, Actor and Reason are those of the request's [FireOptions].
	ID, Actor, Reason string `json:",omitzero"`
	// Timeout marks the move of a timeout, and Override a replaced value.
	Timeout, Override bool `json:",omitzero"`
	// Automatic marks a move with no event, in which a SQL store's Upgrade took automatic rows.
	Automatic bool `json:",omitzero"`
	// Path gives the methods Exited() and Entered(). Each returns a []string with the names
	// that the states left, or entered, had at the time. So a timeline needs no replay.
	core.Path
}

// A RecordQuery selects a page of a history.
type RecordQuery struct {
	// Cursor is the previous page's Next, or empty for the first page.
	Cursor string
	// Limit is the size of the page, up to 1,000. Zero means 100.
	Limit int
	// Newest starts from the latest record.
	Newest bool
}

// A RecordPage is a part of a history.
type RecordPage[E fsm.Event] struct {
	Records []Record[E]
	// Next is the cursor of the next page, or empty on the last.
	Next string
}
