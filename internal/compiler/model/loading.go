package model

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// A Choice is a state that a stored machine is loaded in, if a condition holds.
// In a list, the first that holds wins, and only the last has no condition.
type Choice struct {
	State *State
	If    *Expr
	Pos   source.Pos
}

// A Split is a former name that several states take. Each of them also has it in Was.
type Split struct {
	Name    string
	Choices []Choice
}

// A LoadExpr is an expression that is evaluated on what was stored, while that is
// loaded: the backfill of a field, or the condition of a [Choice].
type LoadExpr struct {
	*Expr
	// Target is the declaration whose backfill it is, or nil for a condition.
	Target *Field
	// Exactly one of these is set, and has the fields that it can read. State may be the root.
	State *State
	Event *Event
	Type  *Type
}

// Input returns the name through which x reads fields.
func (x LoadExpr) Input() string {
	if x.Event != nil {
		return goexpr.Event
	}
	return goexpr.Data
}

// Readable returns the fields that x can read, retired ones too. Of two with one
// name, the first counts.
func (x LoadExpr) Readable() []*Field {
	switch {
	case x.Event != nil:
		return slices.Concat(x.Event.Args, x.Event.Retired)
	case x.Type != nil:
		return slices.Concat(x.Type.Fields, x.Type.Retired)
	}
	var live, retired []*Field
	for _, s := range slices.Backward(x.State.Implied()) {
		live, retired = append(live, s.Fields...), append(retired, s.Retired...)
		if s.Field != nil {
			live = append(live, s.Field)
		}
	}
	return append(live, retired...)
}

// Reads returns the fields that x does read, each once, in the order of its text.
func (x LoadExpr) Reads() []*Field {
	var fields []*Field
	readable := x.Readable()
	for _, sel := range x.Expr.Reads(x.Input()) {
		if field := FindField(readable, sel.Name); field != nil && !slices.Contains(fields, field) {
			fields = append(fields, field)
		}
	}
	return fields
}

// Backfills returns those of the fields that a struct type declares.
func (t *Type) Backfills() []LoadExpr { return backfills(LoadExpr{Type: t}, t.Fields, t.Retired) }

// Backfills returns those of the event's arguments.
func (e *Event) Backfills() []LoadExpr { return backfills(LoadExpr{Event: e}, e.Args, e.Retired) }

// Backfills returns those of the fields that s declares.
func (s *State) Backfills() []LoadExpr { return backfills(LoadExpr{State: s}, s.Fields, s.Retired) }

func backfills(x LoadExpr, live, retired []*Field) (exprs []LoadExpr) {
	for _, field := range slices.Concat(live, retired) {
		x.Expr, x.Target = field.Backfill, field
		if x.Expr != nil {
			exprs = append(exprs, x)
		}
	}
	return exprs
}

// Conditions returns those of the choices. A region's read the fields of the region, since
// nothing inside it was stored; for the choices of a split, region is nil.
func Conditions(choices []Choice, region *State) (exprs []LoadExpr) {
	for _, choice := range choices {
		switch {
		case choice.If == nil:
		case region != nil:
			exprs = append(exprs, LoadExpr{Expr: choice.If, State: region})
		default:
			exprs = append(exprs, LoadExpr{Expr: choice.If, State: choice.State})
		}
	}
	return exprs
}

// LoadExprs returns all of the spec's.
func (m *Machine) LoadExprs() (exprs []LoadExpr) {
	for _, t := range m.Types {
		exprs = append(exprs, t.Backfills()...)
	}
	for _, s := range m.RootAndStates() {
		exprs = append(append(exprs, s.Backfills()...), Conditions(s.Backfill, s)...)
	}
	for _, split := range m.Splits {
		exprs = append(exprs, Conditions(split.Choices, nil)...)
	}
	for _, e := range m.Events {
		exprs = append(exprs, e.Backfills()...)
	}
	return exprs
}
