package store

import (
	"time"

	"github.com/fsmkit/fsmkit/fsm"
)

// A Query selects the entries to list or count.
type Query[S fsm.State] struct {
	// Namespace is the one to list. The empty string is not a wildcard.
	Namespace string
	// AllNamespaces lists every namespace. Namespace must then be empty.
	AllNamespaces bool
	// States, unless empty, selects the machines that are in any of them. A
	// parent state stands for the states inside it.
	States []S
	// Cursor is the previous page's Next, or empty for the first page.
	Cursor string
	// Limit is the size of the page, up to 1,000. Zero means 100.
	Limit int
	// Where selects the machines that meet all of its matches.
	Where []fsm.Match `json:",omitzero"`
	// UpdatedBefore, unless zero, selects the entries that have not moved since.
	UpdatedBefore time.Time `json:",omitzero"`
	// EnteredBefore, unless zero, selects the machines that entered one of States before that time
	// and are still in it. It needs States.
	EnteredBefore time.Time `json:",omitzero"`
	// Parent, unless zero, selects the children of that entry. They are in its namespace, so
	// Namespace can be left empty.
	Parent Key `json:",omitzero"`
	// Newest reverses the order, so that the entry which was created last comes first.
	Newest bool `json:",omitzero"`
}

// A Page is a part of a listing.
type Page[M fsm.Machine[S], S fsm.State] struct {
	Entries []Entry[M, S]
	// Corrupt names the entries on this page that no longer decode. They
	// count towards the limit.
	Corrupt []*CorruptError
	// Next is the cursor of the next page, or empty on the last.
	Next string
}
