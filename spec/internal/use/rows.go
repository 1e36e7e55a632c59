package use

import (
	"cmp"
	"go/token"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
	"github.com/fsmkit/fsmkit/spec/internal/yamltree"
)

// Two things that a row means are lost under a prefix, and are written out from its routes:
//
//   - "any" would stand for the host's states too.
//   - A field no longer has the name of the argument that fills it.
//
// Both can differ from one source or event to the next, so a row may become several pieces.

// A piece is a row for some of its sources and events.
type piece struct {
	from   []*model.State
	events []*model.Event
	local  bool
	// filled has the assignments from arguments.
	filled []model.Assign
}

func (p *piece) doesTheSame(other *piece) bool {
	sameField := func(a, b model.Assign) bool { return a.Field == b.Field && a.Arg.Go == b.Arg.Go }
	return p.local == other.local && slices.EqualFunc(p.filled, other.filled, sameField)
}

func (w *writer) writeRows(list *node) {
	pieces := w.findPieces()
	var last []*node
	for i, written := range items(list) {
		row := w.m.Rows[i]
		w.renameRow(written, row)
		for _, p := range joinEvents(row, pieces[row]) {
			if w.full() {
				return
			}
			if row.Any {
				last = append(last, w.writePiece(written, row, p))
			} else {
				w.rows = append(w.rows, w.writePiece(written, row, p))
			}
		}
	}
	w.rows = append(w.rows, last...)
	w.ignoreLateTimeouts()
}

func (w *writer) renameRow(written *node, row *model.Row) {
	w.prefixAll(written.Get("to"))
	for _, guard := range written.Get("guard").OneOrMore() {
		if guard.Kind == yamltree.Map {
			w.prefixAll(cmp.Or(guard.Get("in"), guard.Get("not_in")))
			guard = guard.Get("if")
		}
		w.rewrite(guard, w.fields)
	}
	for i, set := range members(written.Get("set")) {
		*set.Key = *w.scalar(set.Key.Pos, w.prefixed(row.Set[i].Field.Text))
		w.rewrite(set.Value, w.fields)
	}
}

// findPieces returns those of each row, each for one event.
func (w *writer) findPieces() map[*model.Row][]*piece {
	type place struct {
		row   *model.Row
		event *model.Event
		from  *model.State
	}
	pieces, seen := map[*model.Row][]*piece{}, map[place]bool{}
	for _, leaf := range w.m.Root.Leaves() {
		for _, cell := range leaf.Cells {
			w.checkOrder(cell)
			for _, route := range cell.Routes {
				from, local := sourceOf(route)
				if seen[place{route.Row, cell.Event, from}] {
					continue
				}
				seen[place{route.Row, cell.Event, from}] = true
				filled := slices.DeleteFunc(slices.Clone(route.Assigns), func(a model.Assign) bool { return a.Arg == nil })
				p, all := &piece{events: []*model.Event{cell.Event}, local: local, filled: filled}, pieces[route.Row]
				i := slices.IndexFunc(all, func(other *piece) bool { return other.events[0] == cell.Event && other.doesTheSame(p) })
				if i < 0 {
					pieces[route.Row] = append(all, p)
				} else {
					p = all[i]
				}
				p.from = append(p.from, from)
			}
		}
	}
	return pieces
}

// sourceOf returns the state to write a route from. For an "any" row, that is the outermost
// one from which it leaves and enters the same states, so that it is still tried last.
func sourceOf(route *model.Route) (from *model.State, local bool) {
	if !route.Row.Any {
		return route.Source, route.Row.Local
	}
	if route.Within != nil && !route.Within.IsRoot() {
		return route.Within, true
	}
	from = route.Source
	for !from.Parent.IsRoot() {
		from = from.Parent
	}
	return from, false
}

// checkOrder refuses an "any" row that would come before one that it follows.
func (w *writer) checkOrder(cell *model.Cell) {
	for i, route := range cell.Routes[1:] {
		earlier, _ := sourceOf(cell.Routes[i])
		if from, _ := sourceOf(route); from.Inside(earlier) {
			w.Errorf(w.place(route.Row.Pos), source.BadUse, "in a use, this row would be tried before the one at %s; in place of any, name the states that it is from", cell.Routes[i].Row.Pos)
			w.failed = true
		}
	}
}

// joinEvents joins the pieces that differ only in their events. A row that loses nothing
// under a prefix stays as it was written.
func joinEvents(row *model.Row, pieces []*piece) (joined []*piece) {
	if !row.Any && !slices.ContainsFunc(pieces, func(p *piece) bool { return len(p.filled) > 0 }) {
		return []*piece{{from: row.From, events: row.Events, local: row.Local}}
	}
	for _, p := range pieces {
		i := slices.IndexFunc(joined, func(other *piece) bool { return other.doesTheSame(p) && slices.Equal(other.from, p.from) })
		if i < 0 {
			joined = append(joined, p)
		} else {
			joined[i].events = append(joined[i].events, p.events...)
		}
	}
	return joined
}

func (w *writer) writePiece(written *node, row *model.Row, p *piece) *node {
	at := written.Pos
	written = written.With("from", w.stateList(written.Get("from").Pos, p.from))
	if !row.Auto {
		events := yamltree.NewList(written.Get("event").Pos)
		for _, event := range p.events {
			events.Items = append(events.Items, w.scalar(events.Pos, w.eventName(event.Text)))
		}
		written = written.With("event", events)
	}
	if p.local {
		written = written.With("local", w.scalar(at, "true"))
	}
	if len(p.filled) == 0 {
		return written
	}
	set := members(written.Get("set"))
	at.Rewritten("")
	for _, a := range p.filled {
		name := a.Arg.Text
		if !token.IsIdentifier(name) && !token.IsKeyword(name) {
			name = a.Arg.Go
		}
		set = append(set, entry{Key: w.scalar(at, w.prefixed(a.Field.Text)), Value: w.scalar(at, goexpr.Event+"."+name)})
	}
	return written.With("set", yamltree.NewMap(at, set...))
}

func (w *writer) stateList(at source.Pos, states []*model.State) *node {
	list := yamltree.NewList(at)
	for _, s := range states {
		list.Items = append(list.Items, w.scalar(at, w.prefixed(s.Text)))
	}
	return list
}

// ignoreLateTimeouts adds rows for the used machine's own timeouts. They would have stopped
// when it finished, and those of a state go on until that is left.
func (w *writer) ignoreLateTimeouts() {
	for _, timeout := range w.m.Root.Timeouts {
		finished := slices.DeleteFunc(slices.Clone(w.m.Root.Children), func(s *model.State) bool {
			cell := s.Cell(timeout.Event)
			return !s.Final || cell != nil && !cell.Refusable()
		})
		if len(finished) > 0 {
			at := w.place(timeout.Pos)
			row := yamltree.NewMap(at).With("from", w.stateList(at, finished))
			w.rows = append(w.rows, row.With("event", w.scalar(at, w.eventName(timeout.Event.Text))).With("ignore", w.scalar(at, "true")))
		}
	}
}
