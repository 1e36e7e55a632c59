package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
	"github.com/fsmkit/fsmkit/fsm/store/internal/request"
)

// List implements [store.Store]. It finds a machine also by what was stored under a former
// name. A query for an index that is newer than the entries fails with [ErrUpgradeNeeded].
func (s *Store[M, S, E]) List(ctx context.Context, query store.Query[S]) (page store.Page[M, S], err error) {
	plan, err := s.engine.Plan(engine.Query[S](query))
	if err = cmp.Or(err, s.usable(ctx)); err != nil {
		return page, err
	}
	type found struct {
		seq     int64
		loaded  *loaded[M, S]
		corrupt *store.CorruptError
	}
	var all []found
	err = s.scan(ctx, plan, plan.Page.Limit+1, func(seq int64, l *loaded[M, S], corrupt *store.CorruptError) bool {
		all = append(all, found{seq, l, corrupt})
		return len(all) <= plan.Page.Limit
	})
	if err != nil {
		return page, cmp.Or(s.usable(ctx), err)
	}
	all, page.Next = request.Cut(&plan.Page, all, func(f found) int64 { return f.seq })
	for _, f := range all {
		if f.corrupt != nil {
			page.Corrupt = append(page.Corrupt, f.corrupt)
		} else {
			page.Entries = append(page.Entries, f.loaded.entry())
		}
	}
	return page, nil
}

// scan yields, in order, the entries that plan selects and those that may be selected but do
// not decode. The database only narrows them down, size at a time: each is then checked.
func (s *Store[M, S, E]) scan(ctx context.Context, plan *engine.Plan[S], size int, yield func(int64, *loaded[M, S], *store.CorruptError) bool) error {
	sel := s.selection(plan)
	if plan.InRegion || len(plan.Where) > 0 {
		var index *fsmimpl.Index
		if sel.terms = []int64{0}; len(plan.Where) > 0 {
			_, field, value := fsmimpl.MatchParts(plan.Where[0])
			index = s.engine.Index(field)
			sel.terms = termsOf(index, value)
		}
		var err error
		if sel.specs, err = s.indexedSpecs(ctx, index); err != nil {
			return err
		}
		sel.states = s.names.ofAll(plan.Within)
	}
	for page := plan.Page; ; size = max(size, maxBatch) {
		var rows []*row
		text, args := s.db.listSQL(sel, page, size)
		if err := s.db.read(ctx, nil, text, collect(&rows), args); err != nil {
			return err
		}
		for _, r := range rows {
			if page.Pass(r.seq); r.expires.came(sel.now) || engine.Micros(r.updated) >= plan.Before {
				continue
			}
			if l, corrupt := s.decode(r); (corrupt != nil || s.engine.Selects(plan, l.Machine)) && !yield(r.seq, l, corrupt) {
				return nil
			}
		}
		if len(rows) < size {
			return nil
		}
	}
}

func (s *Store[M, S, E]) selection(plan *engine.Plan[S]) *selection {
	sel := &selection{allNamespaces: plan.AllNamespaces, namespace: plan.Namespace, now: engine.Now(), before: plan.Before}
	if len(plan.States) > 0 && !plan.InRegion {
		sel.states = s.names.ofAll(plan.Within)
	}
	return sel
}

// Count implements [store.Store]. Without a match it goes by the rows' columns, and so
// counts an entry that does not decode if its state is known.
func (s *Store[M, S, E]) Count(ctx context.Context, query store.Query[S]) (map[S]int, error) {
	query.Cursor, query.Limit = "", 0
	plan, err := s.engine.Plan(engine.Query[S](query))
	if err = cmp.Or(err, s.usable(ctx)); err != nil {
		return nil, err
	}
	counts := map[S]int{}
	if len(plan.Where) == 0 {
		err = s.countByColumns(ctx, plan, counts)
	} else {
		err = s.scan(ctx, plan, 4*maxBatch, func(_ int64, l *loaded[M, S], corrupt *store.CorruptError) bool {
			if corrupt == nil {
				s.engine.Tally(counts, s.engine.Def.Active(l.Machine), 1)
			}
			return true
		})
	}
	if err != nil {
		return nil, cmp.Or(s.usable(ctx), err)
	}
	return counts, nil
}

// countByColumns decodes only the entries whose columns do not tell today's states.
func (s *Store[M, S, E]) countByColumns(ctx context.Context, plan *engine.Plan[S], counts map[S]int) error {
	g, sel := s.engine, s.selection(plan)
	switch {
	case !g.Regions:
		sel.split = s.names.split
	case len(s.names.split) > 0:
		sel.specs = []int64{g.Spec}
	default:
		known, err := s.knownSpecs(ctx, false)
		if err != nil {
			return err
		}
		sel.specs, _ = s.alike(known, nil)
		sel.specs = append(sel.specs, g.Spec)
	}
	text, args := s.db.countSQL(sel)
	return s.db.read(ctx, nil, text, func(scan scanner) error {
		var state string
		var active, value sql.NullString
		var n int
		if err := scan(&state, &active, &value, &n); err != nil {
			return err
		}
		leaves := s.leavesOf(state, active, value)
		if slices.ContainsFunc(leaves, func(leaf S) bool { return slices.Contains(plan.Within, leaf) }) {
			g.Tally(counts, leaves, n)
		}
		return nil
	}, args)
}

// leavesOf returns the active leaves of a row, or none if today's spec lacks one of them.
func (s *Store[M, S, E]) leavesOf(state string, active, value sql.NullString) (leaves []S) {
	if value.Valid {
		m, _ := s.engine.Decode([]byte(value.String)) // a zero machine has none
		return s.engine.Def.Active(m)
	}
	names := []string{state}
	if active.Valid && json.Unmarshal([]byte(active.String), &names) != nil {
		return nil
	}
	for _, name := range names {
		if len(s.names.states[name]) == 0 {
			return nil
		}
		leaves = append(leaves, s.names.states[name][0])
	}
	return leaves
}
