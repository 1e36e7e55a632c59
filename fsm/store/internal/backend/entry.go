package backend

import (
	"encoding/json"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/internal/hooks"
)

// A Key is store.Key.
type Key = hooks.Key

// An Entry is a stored machine at one moment. What its fields point to is never changed, only replaced.
type Entry struct {
	Key Key
	// Seq is its place in the order of creation. Unlike a key, it is never used again.
	Seq int64
	// Machine is nil if the entry does not decode.
	Machine fsmimpl.AnyMachine
	Version uint64
	// Finished is Never for a live machine.
	Created, Updated, Finished Micros
	Retention                  time.Duration
	// MaxHistory is zero for no limit.
	MaxHistory uint32
	NoEvict    bool
	// OtherSpec means that its latest record was not written under this spec. Restated means that
	// its value has been rewritten since that record, without a move; OtherSpec is then set too.
	OtherSpec, Restated bool

	// Visits has one for each active state, in the order of the spec.
	Visits []Visit
	// Clocks belong to those visits, and to the machine itself.
	Clocks fsmimpl.Clocks
	Parent *Parent
	// Stored is nil unless the entry comes from a [Database].
	Stored *Stored
}

// A Visit is a machine's stay in one state.
type Visit struct {
	// Since and Version say when it began.
	Since   Micros
	Version uint64
	State   uint16
	// Inherited means that it began before visits were stored, so its jobs may have been added
	// without a word here.
	Inherited bool
	// Jobs is what the store's follower has noted about its work and its children, or nil.
	Jobs *VisitJobs
}

// VisitJobs is the part of a visit that package riverwork keeps. Its JSON form is stored.
type VisitJobs struct {
	// Work is the idempotency key of the visit's job, once that has been added.
	Work string `json:"work,omitzero"`
	// Done means that the work has ended.
	Done bool `json:"done,omitzero"`
	// Readded counts the times that an operator has had a job that was gone added again.
	Readded int `json:"readded,omitzero"`
	// Children means that the visit's children have been created.
	Children bool `json:"children,omitzero"`
	// NewWork and NewChildren are set only in the transaction that is going to add them.
	NewWork, NewChildren any `json:"-"`
}

// A Parent is the entry whose visit created a child. Its JSON form is stored.
type Parent struct {
	// ID is the parent's, which is in the child's namespace.
	ID string `json:"-"`
	// Table and Seq tell the parent for good, and State and Version its visit.
	Table   string `json:"table,omitzero"`
	Seq     int64  `json:"seq,omitzero"`
	State   string `json:"state,omitzero"`
	Version uint64 `json:"version,omitzero"`
	// Name is the child's among those of the visit.
	Name string `json:"name,omitzero"`
	// Ended means that the child has finished once, and Told that it has been told of the visit's end.
	Ended bool `json:"ended,omitzero"`
	Told  bool `json:"told,omitzero"`
}

// Stored is what a database knows of an entry besides.
type Stored struct {
	// Corrupt says why the entry does not decode, if it does not, and Value is then its text.
	Corrupt, Value string
	// UnknownJobs are those of visits to states that this spec lacks.
	UnknownJobs []*VisitJobs
	// Row is the database's own.
	Row any
}

// Expires returns when the entry's retention ends, or Never.
func (e *Entry) Expires() Micros {
	if e.Finished == Never || e.Retention == Forever {
		return Never
	}
	return Ceil(e.Finished.Time().Add(e.Retention))
}

// ParentKey returns the key of the entry's parent, or zero.
func (e *Entry) ParentKey() Key {
	if e.Parent == nil {
		return Key{}
	}
	return Key{Namespace: e.Key.Namespace, ID: e.Parent.ID}
}

// NextDeadline returns when the first of the entry's clocks is due, or Never.
func (e *Entry) NextDeadline() Micros {
	if len(e.Clocks.Running) == 0 {
		return Never
	}
	return Micros(e.Clocks.Running[0].At.UnixMicro())
}

// An Input is an event's name and the JSON of its arguments, or else no name and
// the JSON of a machine. It is zero in a store without history.
type Input struct{ Name, Args string }

// A Record is one item of a history as it is stored. Its input is a machine in the first
// one, and wherever no event led to the value.
type Record struct {
	Version uint64
	At      Micros
	Input
	// Note is the JSON of a [Note]. Version 1 of the tables has none.
	Note string
	// Checkpoint, if set, is the machine after the event, for a replay to start from.
	Checkpoint string
}

// Start returns the machine that the record holds, if it holds one.
func (r *Record) Start() string {
	if r.Name == "" {
		return r.Args
	}
	return r.Checkpoint
}

// A Note is the rest of a record. Its JSON form is stored, so it only gains keys.
type Note struct {
	Spec     int64    `json:"spec"`
	Exited   []string `json:"exited,omitzero"`
	Entered  []string `json:"entered,omitzero"`
	ID       string   `json:"id,omitzero"`
	Actor    string   `json:"actor,omitzero"`
	Reason   string   `json:"reason,omitzero"`
	Timeout  bool     `json:"timeout,omitzero"`
	Override bool     `json:"override,omitzero"`
	// Automatic means that an upgrade took automatic rows.
	Automatic bool `json:"automatic,omitzero"`
	// Restated means that the move began from another value than the record before led to.
	Restated bool `json:"restated,omitzero"`
	// Held means that the event was deferred, and Steps is set for a move that had several.
	Held  bool   `json:"held,omitzero"`
	Steps []Step `json:"steps,omitzero"`
	// Replaced is the JSON of the machine that an override replaced, if that decoded.
	Replaced json.RawMessage `json:"replaced,omitzero"`
}

// A Step is one step of a move. An automatic one has no event.
type Step struct {
	Event   string   `json:"event,omitzero"`
	Exited  []string `json:"exited,omitzero"`
	Entered []string `json:"entered,omitzero"`
}

// A UsedID is the ID of a request, and what an entry has accepted under it.
type UsedID struct {
	Seq   int64
	ID    string
	Found bool
	Input
}
