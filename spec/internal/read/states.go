package read

import (
	"fmt"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/goname"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
	"github.com/fsmkit/fsmkit/spec/internal/yamltree"
)

// stateTree reads the machine's fields and all its states. It returns false if
// there are too many.
func (r *reader) stateTree(rec record) bool {
	r.m.Root = &model.State{Name: model.Name{Pos: rec.pos}}
	r.require(rec, "states")
	r.stateBody(r.m.Root, rec, 0)
	if len(r.m.States) > maxStates {
		r.Errorf(r.m.States[maxStates].Pos, source.Limit, "a spec has at most %d states", maxStates)
		return false
	}
	for _, s := range r.namesakes {
		r.reportNamesake(s)
	}
	r.statesFlawed = r.m.Incomplete
	r.splits()
	r.stateFields()
	r.retiredFields()
	r.regionBackfills()
	return true
}

// stateBody reads the keys that a state shares with the machine.
func (r *reader) stateBody(s *model.State, rec record, depth int) {
	r.dataFields(s, rec.get("data"))
	r.orderStarts(s)
	r.invariantLists[s] = rec.get("invariants")
	if n := rec.get("timeout"); n != nil {
		r.timeouts[s] = n
	}
	if !r.children(s, rec.get("states"), depth) {
		s.Parallel, r.m.Incomplete = false, true
		return
	}
	if slices.Contains([]bool{r.histories(s), r.parallel(s, rec), r.initial(s, rec)}, false) {
		r.m.Incomplete = true
	}
}

// children reads the states inside parent. It returns false if they are nested
// too deep to be read.
func (r *reader) children(parent *model.State, n *node, depth int) bool {
	switch {
	case n == nil || n.Kind == yamltree.Bad:
	case depth == maxStateDepth:
		r.Errorf(n.Pos, source.Limit, "states are nested more than %d deep", maxStateDepth)
		return false
	case n.IsNull() || n.Kind != yamltree.Scalar && len(n.Items)+len(n.Entries) == 0:
		r.Errorf(n.Pos, source.BadValue, "states needs at least one state")
	}
	for _, m := range r.members(n, "states", stateShape) {
		if len(r.m.States) <= maxStates && !r.state(parent, m, depth+1) {
			r.m.Incomplete = true
		}
	}
	return true
}

// state adds a state to parent, and reports whether it is as the spec meant it.
func (r *reader) state(parent *model.State, m member, depth int) bool {
	s := &model.State{Index: len(r.m.States) + 1, Parent: parent}
	first := r.states.byName[m.name.Text]
	if first != nil && first.Parent != parent {
		// Keep it, so that what is inside it is still known.
		s.Name = model.Name{Text: first.Text, Pos: m.name.Pos}
		r.states.ambiguous[s.Text], r.namesakes = true, append(r.namesakes, s)
	} else if name, ok := declare(r, r.states, m.name, m.rec.without("was"), prefixed); ok {
		s.Name = name
		r.states.add(name.Text, s)
		r.formerStateNames(s, m.rec.get("was"))
	} else {
		return false
	}
	if n := m.rec.get("history"); n != nil && m.rec.get("states") != nil {
		r.Errorf(n.Pos, source.BadValue, "history makes a state of its own; remove this key, add one such as {resume: {history: deep}} to the states of %q, and lead to that", s.Text)
		m.rec.flawed = true
	} else if n != nil {
		return r.history(s, m.rec) && first == nil && !m.rec.flawed
	}
	s.Final, s.Parallel, s.Allow = r.flag(m.rec, "final"), r.flag(m.rec, "parallel"), r.allow(m.rec, source.StateWarnings)
	r.m.States = append(r.m.States, s)
	if n := m.rec.get("backfill"); n != nil {
		r.backfills[s] = n
	}
	parent.Children = append(parent.Children, s)
	r.stateBody(s, m.rec, depth)
	switch {
	case s.Final && !s.IsLeaf():
		r.Errorf(m.rec.get("final").Pos, source.BadValue, "only a state without states of its own can be final; mark one of those inside it")
	case s.Final && s.IsRegion():
		r.Errorf(m.rec.get("final").Pos, source.BadValue, "a region is active as long as %q is, so it cannot be final; give it states of its own, and mark one of those", parent.Text)
	default:
		return first == nil && !m.rec.flawed
	}
	s.Final = false
	return false
}

// parallel checks the keys of a parallel state, once its children are known.
func (r *reader) parallel(s *model.State, rec record) bool {
	switch {
	case s.Parallel && len(s.Children) == 0:
		s.Parallel = false
		if rec.get("states") == nil {
			r.Errorf(rec.get("parallel").Pos, source.MissingKey, `state %q is parallel, so it needs the key "states", with its regions`, s.Text)
		}
		return false
	case s.Parallel && rec.get("initial") != nil:
		r.Errorf(rec.get("initial").Pos, source.BadValue, "state %q is parallel and enters all of its regions, so it has no initial one; remove this key", s.Text)
	}
	return true
}

// reportNamesake reports a state that has the name of one under another parent,
// which other statechart tools allow, and offers a name that is free.
func (r *reader) reportNamesake(s *model.State) {
	first := r.states.byName[s.Text]
	inner := s
	if s.Parent.IsRoot() {
		inner = first
	}
	offer := inner.Parent.Text + "_" + s.Text
	for i := 2; r.states.taken[offer].IsValid(); i++ {
		offer = fmt.Sprint(inner.Parent.Text, "_", s.Text, i)
	}
	r.states.taken[offer] = s.Pos
	r.Errorf(s.Pos, source.DuplicateName,
		"the state name %q is already used at %s; names are unique across all levels, so write %q for the one inside %q, and wherever initial or a row means that one",
		s.Text, first.Pos, offer, inner.Parent.Text)
	// Two states with one Go name would earn a second error from package gen.
	s.Go = goname.Exported(offer)
}

// initial reads where entering a parent, or creating the machine, leads. It
// returns false if that is not known.
func (r *reader) initial(s *model.State, rec record) bool {
	n := rec.get("initial")
	if len(s.Children) == 0 {
		if n != nil && rec.get("states") == nil && !s.IsRoot() {
			r.Errorf(n.Pos, source.BadValue, "state %q has no states of its own, so it has no initial one", s.Text)
		}
		return !s.IsRoot()
	}
	switch {
	case s.Parallel:
		return true
	case n == nil && s.IsRoot():
		r.require(rec, "initial")
	case n == nil && rec.flawed: // The key that is wrong may have been meant to make it parallel.
	case n == nil:
		r.Errorf(s.Pos, source.MissingKey, `state %q has states of its own, so it needs the key "initial", or parallel: true if they are active together`, s.Text)
	default:
		switch target, ok := lookup(r, r.states, n); {
		case !ok:
		case !target.Inside(s):
			r.Errorf(n.Pos, source.BadValue, "the initial state of %q must be inside it, and %q is not", s.Text, target.Text)
		case target.IsHistory() && target.Parent == s && target.Initial == nil:
			if r.historyKeys[target].get("initial") == nil {
				r.Errorf(n.Pos, source.MissingKey, `history %q is the initial state of %q, so it needs the key "initial" itself, for when it has no record`, target.Text, s.Text)
			}
		default:
			s.Initial = target
			return true
		}
	}
	// The later stages count on every parent having one.
	s.Initial = s.Children[0]
	return false
}
