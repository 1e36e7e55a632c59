package spec

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// claims proves each claim on the graph. A missing row can only hide a path,
// so a claim that fails on an incomplete graph fails on the whole one too.
func (r *reader) claims(n *node) {
	for i, item := range r.items(n, "claims is a list of {from, never} and {to, only_through} pairs") {
		if i == maxClaims {
			r.Errorf(item.Pos, source.Limit, "a spec has at most %d claims", maxClaims)
			return
		}
		rec := r.record(item, claimShape)
		switch {
		case rec.get("from") != nil && rec.get("never") != nil && len(rec.values) == 2:
			if from, target, ok := r.statePair(rec, "from", "never"); ok {
				r.claimNever(from, target, item.Pos)
			}
		case rec.get("to") != nil && rec.get("only_through") != nil && len(rec.values) == 2:
			if to, gate, ok := r.statePair(rec, "to", "only_through"); ok {
				r.claimOnlyThrough(to, gate, item.Pos)
			}
		case !rec.flawed:
			r.Errorf(item.Pos, source.BadValue, "a claim is {from: A, never: B} or {to: B, only_through: A}")
		}
	}
}

func (r *reader) statePair(rec record, firstKey, secondKey string) (first, second *model.State, ok bool) {
	first, firstOK := lookup(r, r.states, rec.get(firstKey))
	second, secondOK := lookup(r, r.states, rec.get(secondKey))
	return first, second, firstOK && secondOK
}

func (r *reader) claimNever(from, target *model.State, at source.Pos) {
	enters := func(e edge) bool { return slices.Contains(e.step.Entered, target) }
	if _, path := search(from.Leaves(), never, enters); path != nil {
		r.Errorf(at, source.FalseClaim, "%q can be reached from %q: %s", target.Text, from.Text, formatPath(path))
	} else if target != from && target.In(from) {
		r.Errorf(at, source.FalseClaim, "%q is inside %q", target.Text, from.Text)
	}
}

func (r *reader) claimOnlyThrough(to, gate *model.State, at source.Pos) {
	start := r.m.Root.InitialLeaf()
	inGate := func(leaf *model.State) bool { return leaf.In(gate) }
	if inGate(start) {
		return
	}
	if start.In(to) {
		r.Errorf(at, source.FalseClaim, "the machine starts in %q, without passing through %q", to.Text, gate.Text)
	} else if _, path := search([]*model.State{start}, inGate, func(e edge) bool { return e.step.To.In(to) }); path != nil {
		r.Errorf(at, source.FalseClaim, "%q can be reached without passing through %q: %s", to.Text, gate.Text, formatPath(path))
	}
}
