package fsmimpl

import (
	"slices"
	"sync"
	"time"

	"github.com/fsmkit/fsmkit/fsm/internal/codec"
)

// A Table is everything about a spec that is data rather than code.
type Table[S ~uint16, E any] struct {
	Name string
	// Fields describes the members of the machine's data struct, in order.
	Fields []Field
	// States is indexed by state, and parents come before their children.
	// States[0] is the machine itself, which is every state's ancestor.
	States []State[S]
	// Histories describes those of the spec, which are not among States.
	Histories []History[S]
	Events    []Event[E]
	// Transitions has the spec's rows as they are written. A file of version 1
	// has none, and gives Rows instead.
	Transitions []Transition[S]
	// Rows is grouped by event in the order of Events, and the automatic ones come
	// last, with no event. Those for one state and
	// event are in the order that they are tried.
	Rows []Row[S]
	// Indexes describes the fields with "index: true".
	Indexes []Index
	// Changed is the Code, if the spec has that part.
	Changed Changed[S]
	// Fingerprint changes with every edit of the spec that can change what a move
	// does or what is saved. Files of the first release have none.
	Fingerprint string

	resolved sync.Once
	once     sync.Once
	states   map[string]S
	events   map[string]*Event[E]
	saved    []codec.Object  // by state
	clocks   [][]Clock[S, E] // by state
	// tree is set by Resolve.
	tree []node[S]
	// data and records lay out the structs of a [Chart], in place of saved.
	data    *layout[S]
	records []*layout[S] // by history
	// changes is nil unless Changed is set.
	changes *changeIndex[S]
}

// A Field describes a member of a generated struct.
type Field = codec.Field

// A State describes one state, or the machine itself.
type State[S ~uint16] struct {
	Name string
	// Was has its former names, also those that it takes only on a condition.
	Was    []string
	Parent S
	// Initial is where entering a parent goes on to, unless a history decides, and Final
	// means that the machine has finished. Files of version 1 set neither.
	Initial S
	Final   bool
	// InitialHistory names the history that decides, and EndsParent marks a final state
	// inside a parent. Only pictures read them.
	InitialHistory string
	EndsParent     bool
	// Parallel means that all of its children are active together.
	Parallel bool
	// Fields names the data fields that the state declares. A region that is a parent and
	// not parallel also has one of its own name. The machine has those of the histories
	// and of the held events.
	Fields   []string
	Timeouts []Timeout
	// Timeout and ResetOn describe, in version 1, the state's one timeout.
	Timeout string
	ResetOn []string
}

// An Event describes one event.
type Event[E any] struct {
	Name string
	Was  []string
	Zero E
	Args []Field
	// Internal means that it is not for a person to fire.
	Internal bool
}

// A Row is a [Transition] for one event, and for leaves where it leaves and
// enters the same states.
type Row[S ~uint16] struct {
	// Number is its place, from 1, in the spec.
	Number int
	Event  string
	From   []S
	// To is the leaf entered, or zero. It is a parent if that is parallel, or if a history
	// decides what is entered in it. Within is the innermost state that is neither left
	// nor entered on the way there, and means nothing for a [Chart].
	To, Within S
	Ignore     bool
	Guards     []Guard
	Invariants []Invariant
}

// A Guard is one condition of a row.
type Guard struct {
	If, Else string
	// Slot is, in version 1, the index of its rejection among those of the state.
	Slot int
	// Test is its number for Code.Holds, or zero if it reads the event.
	Test int
}

// An Invariant is one that a row has to check.
type Invariant struct {
	Name string
	// Slot is as for a Guard.
	Slot int
}

// Code is how the runtime reaches a spec's expressions. It is an interface,
// and not a set of func values, because Go would report an initialization
// cycle for a guard whose helper mentions the machine's definition.
type Code[M any, S ~uint16, E any] interface {
	// Fire is the machine's own Fire.
	Fire(m *M, e E) error
	// Apply fires an event value on m, and says which row took it. Where the
	// state and the event have one row, choice means nothing. Otherwise it is the
	// row's Number or, in version 1, its index among those rows.
	Apply(m M, e E) (after M, choice int, err error)
	// Holds evaluates a guard that does not read the event.
	Holds(m M, test int) bool
	// After evaluates the duration of owner's first timeout. See [Timed] for the others.
	After(m M, owner S) time.Duration
}

// Event returns the event with that name or former name.
func (t *Table[S, E]) Event(name string) (*Event[E], bool) {
	t.once.Do(t.index)
	event, ok := t.events[name]
	return event, ok
}

func (t *Table[S, E]) index() {
	t.events = map[string]*Event[E]{}
	for i, event := range t.Events {
		for _, name := range append([]string{event.Name}, event.Was...) {
			t.events[name] = &t.Events[i]
		}
	}
	t.Resolve()
	t.indexClocks()
	t.states = map[string]S{}
	for s, state := range t.States[1:] {
		for _, name := range append([]string{state.Name}, state.Was...) {
			t.states[name] = S(s + 1)
		}
	}
	if t.Changed != nil {
		t.indexChanges()
	}
	if t.HasRegions() || len(t.Histories) > 0 || slices.ContainsFunc(t.Transitions, func(row Transition[S]) bool { return row.Defer || len(row.Events) == 0 }) {
		t.indexLayouts()
		return
	}
	members := map[string]int{}
	for i, field := range t.Fields {
		members[field.Name] = i
	}
	t.saved = make([]codec.Object, len(t.States))
	for s, state := range t.States {
		object := codec.Struct(nil)
		if s > 0 {
			object = t.saved[state.Parent]
		}
		for _, name := range state.Fields {
			object = object.With(members[name], t.Fields[members[name]])
		}
		t.saved[s] = object
	}
}
