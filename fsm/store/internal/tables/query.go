package tables

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/batch"
)

// Scan implements [backend.Backend]. One statement finds the numbers of a page, so that an entry which
// moves meanwhile is seen once.
func (t *Tables) Scan(ctx context.Context, plan *backend.Plan, yield func(*backend.Entry) bool) error {
	name, args, err := t.listStatement(ctx, plan)
	if err != nil {
		return err
	}
	read, page := t.outside(ctx), plan.Page
	for size := page.Limit + 1; ; size = max(size, batch.MaxSize) {
		seqs, err := read.numbers(inOrder(name, page), append([]any{page.Low, page.High, size}, args...)...)
		if err != nil || len(seqs) == 0 {
			return err
		}
		var rows rowList
		if err := read("readEntries", rows.scan, t.numberList(seqs)); err != nil {
			return err
		}
		if page.Newest {
			slices.Reverse(rows)
		}
		for _, r := range rows {
			if backend.Micros(r.updated) < plan.UpdatedBefore && !yield(t.decode(r)) {
				return nil
			}
		}
		if len(seqs) < size {
			return nil
		}
		page.Pass(seqs[len(seqs)-1])
	}
}

// listStatement returns the statement that narrows the entries down best, with its values from the fourth on.
func (t *Tables) listStatement(ctx context.Context, plan *backend.Plan) (name string, args []any, err error) {
	name, args = "list", []any{int64(plan.Now), int64(plan.UpdatedBefore)}
	switch {
	case plan.ParentID != "":
		return "listChildren", append(args, plan.Namespace, plan.ParentID), nil
	case plan.InRegion || len(plan.Where) > 0:
		name = "listByIndex"
		args, err = t.indexParts(ctx, plan)
	case len(plan.States) > 0:
		name, args = "listByState", append(args, t.stateList(plan))
	}
	if plan.All {
		return name, args, err
	}
	return name + "In", append(args, plan.Namespace), err
}

func (t *Tables) stateList(plan *backend.Plan) any {
	var items []any
	for _, name := range t.names.ofAll(plan.Within) {
		items = append(items, name)
	}
	return t.Dialect.List(items)
}

// indexParts returns the JSON list of the terms and states under which the index has the entries of a plan,
// and all the entries of the specs that wrote no such rows.
func (t *Tables) indexParts(ctx context.Context, plan *backend.Plan) ([]any, error) {
	var index *fsmimpl.Index
	terms := []int64{0}
	if len(plan.Where) > 0 {
		_, field, value := fsmimpl.MatchParts(plan.Where[0])
		index = t.Def.Index(field)
		terms = termsOf(index, value)
	}
	unindexed, err := t.unindexedSpecs(ctx, index)
	var parts [][2]any
	for _, spec := range unindexed {
		parts = append(parts, [2]any{spec, ""})
	}
	for _, state := range t.names.ofAll(plan.Within) {
		for _, term := range terms {
			parts = append(parts, [2]any{term, state})
		}
	}
	return []any{jsonText(parts)}, err
}

// Count implements [backend.Backend]. It goes by the rows' columns, unless those of some row do not
// tell its states under today's spec.
func (t *Tables) Count(ctx context.Context, plan *backend.Plan, add func(leaves []uint16, n int)) (bool, error) {
	if len(plan.Where) > 0 || plan.EnteredBefore != backend.Never {
		return false, nil
	}
	shared, err := t.latestSettings(ctx)
	if err != nil {
		return false, err
	}
	unlike, _ := t.unlike(shared, nil)
	name, args := "count", []any{int64(plan.Now), int64(plan.UpdatedBefore)}
	switch {
	case plan.ParentID != "":
		name, args = "countChildren", append(args, plan.Namespace, plan.ParentID)
	case len(plan.States) > 0 && !plan.InRegion:
		name, args = "countByState", append(args, t.stateList(plan))
	}
	if !plan.All && plan.ParentID == "" {
		name, args = name+"In", append(args, plan.Namespace)
	}
	var adds []func()
	trusted := true
	err = t.outside(ctx)(name, func(scan func(...any) error) error {
		var state string
		var active sql.NullString
		var spec sql.NullInt64
		var n int
		err := scan(&state, &active, &spec, &n)
		leaves, split := t.leavesOf(state, active)
		if spec.Int64 != t.spec && (split || t.Def.Parallel && slices.Contains(unlike, spec.Int64)) {
			trusted = false
		}
		adds = append(adds, func() { add(leaves, n) })
		return err
	}, args...)
	if err != nil {
		return false, err
	}
	if !trusted {
		return true, t.countByValues(ctx, *plan, add)
	}
	for _, add := range adds {
		add()
	}
	return true, nil
}

// countByValues needs no index, so unlike a list it works before an Upgrade.
func (t *Tables) countByValues(ctx context.Context, plan backend.Plan, add func(leaves []uint16, n int)) error {
	if plan.InRegion {
		plan.InRegion, plan.States = false, nil
	}
	return t.Scan(ctx, &plan, func(e *backend.Entry) bool {
		add(t.Def.Leaves(e.Machine), 1)
		return true
	})
}

// leavesOf returns the active leaves of a row, or none if today's spec lacks one of them. split means
// that a name stands for several states.
func (t *Tables) leavesOf(state string, active sql.NullString) (leaves []uint16, split bool) {
	names := []string{state}
	if t.Def.Parallel && active.Valid && json.Unmarshal([]byte(active.String), &names) != nil {
		return nil, false
	}
	for _, name := range names {
		states := t.names.states[name]
		if len(states) == 0 {
			return nil, false
		}
		leaves, split = append(leaves, states[0]), split || len(states) > 1
	}
	return leaves, split
}
