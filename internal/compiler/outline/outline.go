// Package outline gives a spec the form that generated code gives it, as far as a picture
// reads that. So a spec and a running program are drawn by the same code.
//
// It imports only internal/compiler, fsmimpl and the standard library.
package outline

import (
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// Table returns the states, events and rows of a machine that has no errors.
func Table(m *model.Machine) *fsmimpl.Table {
	table := &fsmimpl.Table{Name: m.Text}
	for _, s := range m.RootAndStates() {
		table.States = append(table.States, state(s))
	}
	for _, h := range m.Histories {
		history := fsmimpl.History{Name: h.Text, Parent: number(h.Parent), Deep: h.History == model.Deep}
		if h.Initial != nil {
			history.Initial = h.Initial.Text
		}
		table.Histories = append(table.Histories, history)
	}
	for _, event := range m.Events {
		table.Events = append(table.Events, fsmimpl.Event{Name: event.Text})
	}
	exclusive := ExclusiveRows(m)
	for _, row := range m.Rows {
		table.Transitions = append(table.Transitions, transition(row, exclusive[row]))
	}
	table.Prepare()
	return table
}

// number returns that of a state, and for a history that of its parent.
func number(s *model.State) uint16 { return uint16(s.Index) }

func state(s *model.State) fsmimpl.State {
	var state fsmimpl.State
	if !s.IsRoot() {
		state = fsmimpl.State{Name: s.Text, Parent: number(s.Parent), Parallel: s.Parallel, Final: s.Finishes(), EndsParent: s.Final && !s.Finishes()}
	}
	if s.Initial != nil && s.Initial.IsHistory() {
		state.InitialHistory = s.Initial.Text
	} else if s.Initial != nil {
		state.Initial = number(s.Initial)
	}
	for _, t := range s.Timeouts {
		state.Timeouts = append(state.Timeouts, fsmimpl.Timeout{Event: t.Event.Text, When: t.Text, At: t.At, ResetOn: names(t.ResetOn)})
	}
	if !s.IsRoot() {
		state.Starts, state.Invariants = StateExprs(s)
	}
	return state
}

// StateExprs returns the starts and the invariants that a state declares.
func StateExprs(s *model.State) (starts, invariants []fsmimpl.NamedExpr) {
	for _, field := range s.Started {
		starts = append(starts, fsmimpl.NamedExpr{Name: field.Text, Text: field.Start.Text})
	}
	for _, invariant := range s.Invariants {
		invariants = append(invariants, fsmimpl.NamedExpr{Name: invariant.Name, Text: invariant.Expr.Text})
	}
	return starts, invariants
}

func transition(row *model.Row, exclusive bool) fsmimpl.Transition {
	t := fsmimpl.Transition{
		Number: row.Number, Any: row.Any, Events: names(row.Events),
		Local: row.Local, Done: row.Done, Ignore: row.Ignore, Defer: row.Defer, Exclusive: exclusive,
	}
	for _, s := range row.From {
		t.From = append(t.From, number(s))
	}
	for i, s := range row.Targets() {
		if i == 0 {
			t.To = number(s)
		} else {
			t.AlsoTo = append(t.AlsoTo, number(s))
		}
		if s.IsHistory() {
			t.Histories = append(t.Histories, s.Text)
		}
	}
	for _, guard := range row.Guards {
		t.Guards = append(t.Guards, fsmimpl.Guard{If: guard.Text()})
	}
	for _, set := range row.Set {
		t.Sets = append(t.Sets, set.Field.Text)
	}
	return t
}

func names(events []*model.Event) []string {
	var list []string
	for _, event := range events {
		list = append(list, event.Text)
	}
	return list
}
