package spec

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// A resolver expands rows into the table of (leaf, event) -> ordered steps.
type resolver struct {
	*reader
	// bySource has each state's rows in file order, and the "any" rows at the root.
	bySource map[*model.State][]*model.Row
	// liveIn has the source states through which a row made it into a cell.
	liveIn map[*model.Row][]*model.State
	// hiddenBy has, for a row that was left out of a cell, a row that hid it.
	hiddenBy map[*model.Row]*model.Row
	steps    int
}

// resolve builds the table and checks each row in the places where it applies.
// It returns false if the table would be too large.
func (r *reader) resolve() bool {
	if len(r.m.States)*len(r.m.Events) > maxPairs {
		r.Errorf(r.m.Pos, source.Limit, "%d states and %d events make more than %d pairs", len(r.m.States), len(r.m.Events), maxPairs)
		return false
	}
	t := &resolver{
		reader:   r,
		bySource: map[*model.State][]*model.Row{},
		liveIn:   map[*model.Row][]*model.State{},
		hiddenBy: map[*model.Row]*model.Row{},
	}
	for _, row := range r.m.Rows {
		if row.Any {
			t.bySource[r.m.Root] = append(t.bySource[r.m.Root], row)
		}
		for _, s := range row.From {
			t.bySource[s] = append(t.bySource[s], row)
		}
	}
	leaves := r.m.Root.Leaves()
	if row := t.overflow(leaves); row != nil {
		r.Errorf(row.Pos, source.Limit, "the rows expand to more than %d, counting each once for every state and event that it covers", maxSteps)
		return false
	}
	for _, leaf := range leaves {
		t.fill(leaf)
	}
	for _, row := range r.m.Rows {
		t.checkRow(row)
	}
	return !r.m.Views || r.viewsFit()
}

func (r *reader) viewsFit() bool {
	methods := 0
	for _, s := range r.m.States {
		if methods += len(s.ActiveFields()) + len(s.InitialLeaf().Cells); methods > maxViewMethods {
			r.Errorf(s.Pos, source.Limit, "the views would have more than %d methods, one for each field and event of each state; turn views off", maxViewMethods)
			return false
		}
	}
	return true
}

// overflow returns the row at which the table would pass its limit, or nil.
func (t *resolver) overflow(leaves []*model.State) *model.Row {
	for _, leaf := range leaves {
		for s := range leaf.Lineage() {
			for _, row := range t.bySource[s] {
				if t.steps += max(len(row.Events), 1); t.steps > maxSteps {
					return row
				}
			}
		}
	}
	return nil
}

// fill builds the cells of a leaf: innermost state first, "any" last.
func (t *resolver) fill(leaf *model.State) {
	cells := map[*model.Event]*model.Cell{}
	done := map[*model.Row]bool{} // a row may name both a state and its parent
	for owner := range leaf.Lineage() {
		from := owner
		if owner.IsRoot() {
			if from = leaf; leaf.Final {
				break
			}
		}
		for _, row := range t.bySource[owner] {
			if done[row] {
				continue
			}
			done[row] = true
			for _, event := range row.Events {
				if cells[event] == nil {
					cells[event] = &model.Cell{State: leaf, Event: event}
					leaf.Cells = append(leaf.Cells, cells[event])
					event.Cells = append(event.Cells, cells[event])
				}
				t.add(cells[event], row, from)
			}
		}
	}
	slices.SortFunc(leaf.Cells, func(a, b *model.Cell) int { return a.Event.Index - b.Event.Index })
}

func (t *resolver) add(cell *model.Cell, row *model.Row, from *model.State) {
	if n := len(cell.Steps); n > 0 && !cell.Refusable() && !t.doubtful[cell.Steps[n-1].Row] {
		t.hiddenBy[row] = cell.Steps[n-1].Row
		return
	}
	if live := t.liveIn[row]; len(live) == 0 || live[len(live)-1] != from {
		t.liveIn[row] = append(live, from)
	}
	cell.Steps = append(cell.Steps, t.step(cell, row, from))
}

func (t *resolver) checkRow(row *model.Row) {
	sources := t.liveIn[row]
	if winner := t.hiddenBy[row]; len(sources) == 0 && winner != nil {
		t.Errorf(row.Pos, source.UnreachableRow, "this row is never reached: the row at %s is tried first and has no guard", winner.Pos)
		sources = row.From
	} else if len(sources) == 0 && row.Any && len(row.Events) > 0 && !t.gaps {
		t.Errorf(row.Pos, source.UnreachableRow, "this row is never reached: every state is final")
	}
	var exprs []*model.Expr
	for _, guard := range row.Guards {
		exprs = append(exprs, guard.If)
	}
	for _, set := range row.Set {
		exprs = append(exprs, set.Expr)
	}
	for _, expr := range exprs {
		t.checkInSources(expr, sources)
		for _, event := range row.Events {
			t.checkArgs(expr, event)
		}
	}
}

// checkInSources stops at the first state that lacks a field, since an "any"
// row would otherwise repeat the error for each of them.
func (t *resolver) checkInSources(expr *model.Expr, sources []*model.State) {
	if len(sources) == 0 {
		// The row's from is wrong, so only names that exist nowhere are errors.
		sources = []*model.State{{Fields: t.m.Fields}}
	}
	for _, from := range sources {
		if t.checkData(expr, from, "a row reads the fields of the machine and of the state it comes from"); expr.Bad {
			return
		}
	}
}
