package read

import (
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
	"github.com/fsmkit/fsmkit/spec/internal/yamltree"
)

var depths = map[string]model.Depth{"shallow": model.Shallow, "deep": model.Deep}

// history makes s a history of its parent, and reports whether it is as the spec meant it.
func (r *reader) history(s *model.State, rec record) bool {
	n := rec.get("history")
	s.Index, s.History = s.Parent.Index, depths[n.Text]
	ok := s.IsHistory()
	if !ok {
		s.History = model.Deep
		if n.Kind != yamltree.Bad {
			r.Errorf(n.Pos, source.BadValue, "history is shallow, for the parent's substates, or deep, for all the states inside it")
		}
	}
	for _, key := range []string{"final", "data", "parallel", "timeout", "invariants", "backfill", "allow"} {
		ok = ok && rec.get(key) == nil
		if rec.get(key) != nil {
			r.Errorf(rec.get(key).Pos, source.BadValue, "history state %q is never active, so it cannot have %s; add it as a state of its own among the parent's, as in {resume: {history: deep}}", s.Text, key)
		}
	}
	s.Parent.Histories, r.historyKeys[s] = append(s.Parent.Histories, s), rec
	r.m.Histories = append(r.m.Histories, s)
	return ok
}

// histories reads where the histories of parent lead without a record. It returns
// false if that is not known.
func (r *reader) histories(parent *model.State) bool {
	known := true
	for _, s := range parent.Histories {
		switch n := r.historyKeys[s].get("initial"); {
		case parent.IsRoot():
			r.Errorf(s.Pos, source.BadValue, "the machine is never left, so history state %q would remember nothing; wrap it and the states to come back to in one parent", s.Text)
			r.states.ambiguous[s.Text], known = true, false
		case len(parent.Children) == 0:
			r.Errorf(s.Pos, source.BadValue, "history state %q has no states beside it to remember; add them to %q", s.Text, parent.Text)
			r.states.ambiguous[s.Text], known = true, false
		case n != nil:
			target, ok := lookup(r, r.states, n)
			if ok && target.Inside(parent) && (!target.IsHistory() || target.Parent != parent) {
				s.Initial = target
				continue
			}
			known = false
			if ok && target.Inside(parent) {
				r.Errorf(n.Pos, source.BadValue, "history state %q cannot lead to a history state of the same parent; name a state inside %q", s.Text, parent.Text)
			} else if ok {
				r.Errorf(n.Pos, source.BadValue, "the initial state of history state %q must be a state inside %q, and %q is not", s.Text, parent.Text, target.Text)
			}
		}
	}
	return known
}

// activeState returns the state that n names, which must not be a history.
func (r *reader) activeState(n *node) (*model.State, bool) {
	s, ok := lookup(r, r.states, n)
	if ok && s.IsHistory() {
		r.Errorf(n.Pos, source.BadValue, "history state %q is never active, and can only be a target; did you mean %q?", s.Text, s.Parent.Text)
		return nil, false
	}
	return s, ok
}
