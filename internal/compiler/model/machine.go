// Package model is a spec after it has been read and resolved. Package spec
// builds it; code, tests, diagrams and diffs are all derived from it. It knows
// neither YAML nor any output format.
package model

import (
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// A Handle lets public packages pass a Machine without exposing its fields.
type Handle struct{ machine *Machine }

// Wrap returns the Handle of m.
func Wrap(m *Machine) *Handle { return &Handle{m} }

// Machine returns what h wraps.
func (h *Handle) Machine() *Machine { return h.machine }

// A Name is what every named thing in a spec has.
type Name struct {
	// Text is the name as written, and as stored.
	Text string
	// Go is the Go name, without any prefix that generated code adds.
	Go  string
	Doc string
	// Was lists former names.
	Was []string
	Pos source.Pos
}

// A Machine is one spec.
type Machine struct {
	Name
	Imports []Import
	Types   []*Type
	// Root stands for the machine itself. It holds the machine's own fields,
	// its timeout, its initial state and the top-level states.
	Root *State
	// States lists the states in file order, so parents come first.
	States []*State
	// Histories lists the history states in file order. They are not among States.
	Histories []*State
	// Fields has the first declaration of each data field, the machine's own
	// first. Add to it with AddField. See also DataFields.
	Fields []*Field
	// Splits has the former names of states that several take, in file order.
	Splits []*Split
	// Deferred is the field of the held events, or nil if no row defers.
	Deferred *Field
	Events   []*Event
	// Auto stands for the event of the automatic rows, or is nil if there are none.
	// It has cells like any other, but no name, and is not among Events.
	Auto *Event
	Rows []*Row
	// Invariants has the machine's own, and then those of the states in file order.
	Invariants []*Invariant
	Claims     []*Claim
	Views      bool

	// Files has the path of the spec, and then those of the files that it uses.
	Files []string

	// Broken reports that the spec has errors. What could be read is here, so
	// that its expressions can still be type-checked, but nothing may be built
	// from it.
	Broken bool
	// Incomplete reports that an error left out a state, a row or one of a
	// row's ends, so that a path which is missing here may be in the spec.
	Incomplete bool

	// fieldIndex has Fields by their names in the spec and by their Go names.
	fieldIndex map[string]*Field
}

// AddField makes a field known to Field and, unless moves maintain it, appends it
// to Fields.
func (m *Machine) AddField(f *Field) {
	if m.fieldIndex == nil {
		m.fieldIndex = map[string]*Field{}
	}
	if !f.IsMaintained() {
		m.Fields = append(m.Fields, f)
	}
	m.fieldIndex[f.Text] = f
	if m.fieldIndex[f.Go] == nil {
		m.fieldIndex[f.Go] = f
	}
}

// Field is FindField(m.DataFields(), name), in constant time.
func (m *Machine) Field(name string) *Field { return m.fieldIndex[name] }

// DataFields returns Fields and those that moves maintain, in the order in which
// they are saved.
func (m *Machine) DataFields() []*Field {
	var fields []*Field
	for _, s := range slices.Concat(m.RootAndStates(), m.Histories) {
		if s.Field != nil {
			fields = append(fields, s.Field)
		}
		for _, f := range s.Fields {
			if m.Field(f.Text) == f {
				fields = append(fields, f)
			}
		}
	}
	if m.Deferred != nil {
		fields = append(fields, m.Deferred)
	}
	return fields
}

// IsChart reports whether the machine has regions, a history state, held events or
// automatic rows. Without them, a move is one row from one leaf to another.
func (m *Machine) IsChart() bool { return m.HasRegions() || len(m.Histories) > 0 || m.Settles() }

// HasRegions reports whether any state is parallel.
func (m *Machine) HasRegions() bool {
	return slices.ContainsFunc(m.States, func(s *State) bool { return s.Parallel })
}

// Settles reports whether a move can go on after the rows of its event.
func (m *Machine) Settles() bool { return m.Auto != nil || m.Deferred != nil }

// EventsAndAuto returns Events and then Auto, if there is one, each at its Index.
func (m *Machine) EventsAndAuto() []*Event {
	if m.Auto == nil {
		return m.Events
	}
	return append(slices.Clip(m.Events), m.Auto)
}

// EventsOf returns the events of a row, which for an automatic one is Auto.
func (m *Machine) EventsOf(row *Row) []*Event {
	if row.Auto {
		return []*Event{m.Auto}
	}
	return row.Events
}

// An Import is a Go package that types and expressions may use.
type Import struct {
	// Alias is empty if the package goes by its own name.
	Alias, Path string
	Pos         source.Pos
}

// A Type is a Go type to generate: an enum if it has Values, else a struct.
type Type struct {
	Name
	// Retired has the members that are, and Fields the others.
	Fields, Retired []*Field
	Values          []*Name
}

// A Field is a data field, an event argument or a struct member.
type Field struct {
	Name
	// Type is nil for a field that moves maintain.
	Type                *Expr
	Optional, Transient bool
	// Indexed means that stores can find machines by it.
	Indexed bool
	// OmitZero means that it is not saved while it is zero. Such an argument is Optional too.
	OmitZero bool
	// Retired means that it is only loaded, for a [LoadExpr] to read. It is then in the
	// Retired list of its state, event or type, and in no other.
	Retired bool
	// Backfill, if set, is its value where what was stored lacks it. Each of the
	// declarations of a data field has its own.
	Backfill *Expr
	// Start, if set, is its value when its state is entered and nothing else gives it one, and
	// in a new machine. It reads the new data. Each declaration of a data field has its own.
	Start *Expr
	// Now marks an argument that an instance or a store fills in with the time of the move.
	Now bool
	// Of is the region or the history state whose field this is, or nil.
	Of *State
}

// IsMaintained reports whether f is the field of a region, of a history state or of the
// held events. The spec does not declare those, and set cannot assign them.
func (f *Field) IsMaintained() bool { return f.Type == nil }

// FindField returns the field that an expression calls name: by its name in the
// spec, or else by its Go name. It returns nil if there is none.
func FindField(fields []*Field, name string) *Field {
	if f := FieldNamed(fields, name); f != nil {
		return f
	}
	if i := slices.IndexFunc(fields, func(f *Field) bool { return f.Go == name }); i >= 0 {
		return fields[i]
	}
	return nil
}

// FieldNamed returns the field with that name in the spec, or nil.
func FieldNamed(fields []*Field, name string) *Field {
	if i := slices.IndexFunc(fields, func(f *Field) bool { return f.Text == name }); i >= 0 {
		return fields[i]
	}
	return nil
}

// An Expr is a Go expression or type, and its place in the spec.
type Expr struct {
	*goexpr.Expr
	// Pos is where its text starts.
	Pos source.Pos
	// Quoted reports that YAML removed quotes from around it.
	Quoted bool
	// Bad reports that an error has been reported for it.
	Bad bool
}

// At returns the place of a byte of the text.
func (e *Expr) At(offset int) source.Pos { return e.Pos.Within(e.Text, offset) }

// An Event is something that can happen to a machine.
type Event struct {
	Name
	// Index is its place in Machine.Events.
	Index int
	// Retired has the arguments that are, and Args the others.
	Args, Retired []*Field
	// Internal means that it is not for a person to fire.
	Internal bool
	Allow    []source.Rule
	// Cells has the leaves with a row for the event, in state order.
	Cells []*Cell
}

// A Timeout fires Event when a state has been active for a while, or at an instant.
type Timeout struct {
	// Expr computes the duration or, with At, the instant. If it is nil, the
	// duration is Fixed.
	Expr    *Expr
	At      bool
	Fixed   time.Duration
	Event   *Event
	ResetOn []*Event
	// Text is the duration or the expression, as written.
	Text string
	Pos  source.Pos
	// TextPos and EventPos are the places of those two values. Each is zero if
	// its value could not be read.
	TextPos, EventPos source.Pos
}

// An Invariant is a condition that holds while a state is active.
type Invariant struct {
	Name string
	// State is the root for one of the machine's own.
	State *State
	Expr  *Expr
	// Fields are those that it reads.
	Fields []*Field
	Pos    source.Pos
}
