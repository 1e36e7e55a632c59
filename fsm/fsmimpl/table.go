package fsmimpl

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl/roworder"
	"github.com/fsmkit/fsmkit/fsm/internal/codec"
)

// A Table is everything about a spec that is data rather than code.
type Table struct {
	Name string
	// StateType is the name of the Go type of its states.
	StateType string
	// Fields describes the members of the machine's data struct, in order.
	Fields []Field
	// States is indexed by state, and parents come before their children.
	// States[0] is the machine itself, which is every state's ancestor.
	States []State
	// Histories describes those of the spec, which are not among States.
	Histories []History
	Events    []Event
	// Transitions has the spec's rows as they are written.
	Transitions []Transition
	// Indexes describes the fields with "index: true".
	Indexes []Index
	Enums   []AnyEnum
	// Changed is the Code, if the spec has that part.
	Changed Changed
	// Fingerprint changes with every edit of the spec that can change what a move
	// does or what is saved.
	Fingerprint string

	// Prepare sets what every program needs.
	prepared sync.Once
	tree     []node
	order    *roworder.Order

	// The first use of a name, or of JSON, sets these.
	once   sync.Once
	states map[string]uint16
	events map[string]*Event
	// saved has the fields of each state. For a [Chart], data and records take its place.
	saved   []codec.Object
	data    *layout
	records []*layout
	// changes is nil unless Changed is set.
	changes *changeIndex

	// The first use of a leaf's rows sets cells.
	cellsOnce sync.Once
	cells     atomic.Pointer[[]leafCells]
}

// A Field describes a member of a generated struct.
type Field = codec.Field

// A State describes one state, or the machine itself.
type State struct {
	Name string
	// Was has its former names, also those that it takes only on a condition.
	Was    []string
	Parent uint16
	// Initial is where entering a parent goes on to, unless InitialHistory names a history
	// that decides.
	Initial        uint16
	InitialHistory string
	// Final means that the machine has finished, and EndsParent marks a final state inside a parent.
	Final, EndsParent bool
	// Parallel means that all of its children are active together.
	Parallel bool
	// Fields names the data fields that the state declares. A region that is a parent and
	// not parallel also has one of its own name. The machine has those of the histories
	// and of the held events.
	Fields   []string
	Timeouts []Timeout
	// Starts and Invariants are those that a state declares, for pictures.
	Starts, Invariants []NamedExpr
}

// A NamedExpr is the text of a field's start, or of an invariant.
type NamedExpr struct{ Name, Text string }

// An Event describes one event.
type Event struct {
	Name string
	Was  []string
	Zero AnyEvent
	Args []Field
	// Internal means that it is not for a person to fire.
	Internal bool
}

// A Transition is one of the spec's rows, as it is written there.
type Transition struct {
	// Number is its place, from 1, in the spec.
	Number int
	// From may have parents. It is empty if Any is set.
	From []uint16
	Any  bool
	// Events is empty for an automatic row.
	Events []string
	// To may be a parent, and is zero if the row leaves no state. AlsoTo has the rest of
	// a list of targets. For a history they have its parent, and Histories has its name.
	To        uint16
	AlsoTo    []uint16
	Histories []string

	Local, Done, Ignore, Defer bool
	Guards                     []Guard
	// Invariants names those that the row can break.
	Invariants []string
	// Sets names, for pictures, the fields that a row without a target assigns.
	Sets []string
	// Exclusive tells pictures that its guards exclude those of its state's earlier rows.
	Exclusive bool
}

// A Guard is one condition of a row.
type Guard struct {
	If, Else string
	// Test is its number for Code.Holds, or zero if it reads the event.
	Test int
}

// Reason returns what a refusal by g says.
func (g *Guard) Reason() string {
	if g.Else != "" {
		return g.Else
	}
	return g.If
}

// Prepare works out what follows from the table's states, the first time that it is called.
func (t *Table) Prepare() { t.prepared.Do(t.prepare) }

func (t *Table) prepare() {
	t.buildTree()
	t.buildOrder()
	t.linkTimeouts()
	for _, enum := range t.Enums {
		enums.Store(enum.describe())
	}
}

// Event returns the event with that name or former name.
func (t *Table) Event(name string) (*Event, bool) {
	t.once.Do(t.index)
	event, ok := t.events[name]
	return event, ok
}

// isChart reports whether the spec has regions, a history, held events or automatic rows.
func (t *Table) isChart() bool {
	settles := func(row Transition) bool { return row.Defer || len(row.Events) == 0 }
	return t.HasRegions() || len(t.Histories) > 0 || slices.ContainsFunc(t.Transitions, settles)
}

func (t *Table) index() {
	t.Prepare()
	t.events = map[string]*Event{}
	for i, event := range t.Events {
		for _, name := range append([]string{event.Name}, event.Was...) {
			t.events[name] = &t.Events[i]
		}
	}
	t.states = map[string]uint16{}
	for s, state := range t.States[1:] {
		for _, name := range append([]string{state.Name}, state.Was...) {
			t.states[name] = uint16(s + 1)
		}
	}
	if t.Changed != nil {
		t.indexChanges()
	}
	if t.isChart() {
		t.indexLayouts()
	} else {
		t.indexSavedFields()
	}
}

func (t *Table) indexSavedFields() {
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
