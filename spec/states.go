package spec

import (
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
	"github.com/fsmkit/fsmkit/spec/internal/yamltree"
)

// stateBody reads the keys that a state shares with the machine.
func (r *reader) stateBody(s *model.State, rec record, depth int) {
	r.dataFields(s, rec.get("data"))
	if n := rec.get("timeout"); n != nil {
		r.timeouts[s] = n
	}
	children := rec.get("states")
	if children != nil && depth == maxStateDepth {
		r.Errorf(children.Pos, source.Limit, "states are nested more than %d deep", maxStateDepth)
		r.gaps = true
		return
	}
	if children != nil && children.Kind != yamltree.Bad && len(children.Items)+len(children.Entries) == 0 && (children.Kind != yamltree.Scalar || children.IsNull()) {
		r.Errorf(children.Pos, source.BadValue, "states needs at least one state")
	}
	for _, m := range r.members(children, "states", stateShape) {
		r.state(s, m, depth+1)
	}
	r.initial(s, rec)
}

func (r *reader) state(parent *model.State, m member, depth int) {
	if len(r.m.States) == maxStates {
		r.Errorf(m.name.Pos, source.Limit, "a spec has at most %d states", maxStates)
		r.gaps = true
		return
	}
	name, ok := declare(r, r.states, m.name, m.rec, prefixed)
	if !ok {
		r.gaps = true
		return
	}
	s := &model.State{
		Name:   name,
		Index:  len(r.m.States) + 1,
		Parent: parent,
		Final:  r.flag(m.rec, "final"),
		Allow:  r.allow(m.rec, source.StateWarnings),
	}
	r.states.add(name.Text, s)
	r.m.States = append(r.m.States, s)
	parent.Children = append(parent.Children, s)
	r.gaps = r.gaps || m.rec.flawed
	r.stateBody(s, m.rec, depth)
	if s.Final && (!parent.IsRoot() || !s.IsLeaf()) {
		r.Errorf(m.rec.get("final").Pos, source.BadValue, "only a top-level state without states of its own can be final")
		s.Final, r.gaps = false, true
	}
}

// initial reads where entering a parent, or creating the machine, leads.
func (r *reader) initial(s *model.State, rec record) {
	n := rec.get("initial")
	if len(s.Children) == 0 {
		r.gaps = r.gaps || s.IsRoot()
		if n != nil && rec.get("states") == nil && !s.IsRoot() {
			r.Errorf(n.Pos, source.BadValue, "state %q has no states of its own, so it has no initial one", s.Text)
		}
		return
	}
	switch {
	case n == nil && s.IsRoot():
		r.require(rec, "initial")
	case n == nil:
		r.Errorf(s.Pos, source.MissingKey, `state %q has states of its own, so it needs the key "initial"`, s.Text)
	default:
		if target, ok := lookup(r, r.states, n); ok && target != s && target.In(s) {
			s.Initial = target
			return
		} else if ok {
			r.Errorf(n.Pos, source.BadValue, "the initial state of %q must be inside it, and %q is not", s.Text, target.Text)
		}
	}
	s.Initial, r.gaps = s.Children[0], true
}
