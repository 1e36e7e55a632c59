package diff

import (
	"go/ast"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// written says what processes on the new spec can save. What no row reaches or sets is not
// saved, so it can be deployed a step ahead of the rows.
type written struct {
	states map[*model.State]bool
	// zero has the declarations that are left out while zero, and stay so.
	zero map[*model.Field]bool
}

// writesState reports whether a value of the spec before may have a state, or a bookmark.
func (c *comparison) writesState(a *model.State) bool {
	if a.IsHistory() {
		a = a.Parent
	}
	return !c.isBackward() || c.written.states[a]
}

// writesField reports whether a value of the spec before may have a field. A retired
// one is only in the values that came before that spec.
func (c *comparison) writesField(a *model.Field) bool {
	return !a.Transient && (!c.isBackward() || !a.Retired && !c.written.zero[a])
}

func (c *comparison) findWritten() *written {
	w := &written{states: map[*model.State]bool{}, zero: map[*model.Field]bool{}}
	var reached []*model.State
	reach := func(state *model.State) {
		for _, s := range state.Implied() {
			if !w.states[s] {
				w.states[s], reached = true, append(reached, s)
			}
		}
	}
	enter := func(entry model.Entry) {
		for s, recorded := range entry.Possible() {
			if !recorded { // or else it has been reached before
				reach(s)
			}
		}
	}
	enter(model.Enter(c.after.Root))
	for _, leaf := range c.after.Root.Leaves() {
		if c.oldLeaves[leaf] != nil || c.filledLeaves[leaf] {
			reach(leaf)
		}
	}
	assigned := map[string]bool{}
	for i := 0; i < len(reached); i++ { //nolint:intrange // reached grows meanwhile
		for _, cell := range reached[i].Cells {
			for _, route := range cell.Routes {
				enter(route.Entry)
				for _, assign := range route.Assigns {
					assigned[assign.Field.Text] = true
				}
			}
		}
	}
	wasSaved := func(name string) bool { return !c.before.Field(name).Transient }
	for _, s := range c.after.RootAndStates() {
		for _, field := range s.Fields {
			isSet := assigned[field.Text] || field.Start != nil && w.states[s]
			w.zero[field] = field.OmitZero && !isSet && !slices.ContainsFunc(c.oldNames[c.after.Field(field.Text)], wasSaved)
		}
	}
	matched := map[*model.Field]bool{}
	for _, b := range c.Fields {
		matched[b] = true
	}
	for _, t := range c.after.Types {
		for _, member := range t.Fields {
			w.zero[member] = member.OmitZero && !matched[member] && !canSet(c.after, t, member)
		}
	}
	return w
}

// canSet reports whether an event's argument or an expression may give a member a value.
func canSet(m *model.Machine, t *model.Type, member *model.Field) bool {
	for expr := range m.Exprs() {
		for n := range ast.Preorder(expr.Node) {
			if id, ok := n.(*ast.Ident); ok && id.Name == member.Go {
				return true
			}
		}
		if hasUnkeyed(expr, t.Go) {
			return true
		}
	}
	var fields []*model.Field
	for _, event := range m.Events {
		fields = append(fields, event.Args...)
	}
	seen := map[*model.Type]bool{}
	for i := 0; i < len(fields); i++ {
		for _, id := range fields[i].Type.Identifiers() {
			if inner := typeNamed(m, id.Name); inner != nil && !seen[inner] {
				seen[inner], fields = true, append(fields, inner.Fields...)
			}
		}
	}
	return seen[t]
}
