package read

import (
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

func (r *reader) claims(n *node) {
	items := r.items(n, "claims is a list of {from, never}, {to, only_through} and {never_together} items")
	if len(items) > maxClaims {
		r.Errorf(items[maxClaims].Pos, source.Limit, "a spec has at most %d claims", maxClaims)
		return
	}
	for _, item := range items {
		rec := r.record(item, claimShape)
		switch {
		case rec.get("from") != nil && rec.get("never") != nil && len(rec.values) == 2:
			if from, target, ok := r.statePair(rec, "from", "never"); ok {
				r.m.Claims = append(r.m.Claims, model.Never{From: from, Target: target, Pos: item.Pos})
			}
		case rec.get("to") != nil && rec.get("only_through") != nil && len(rec.values) == 2:
			if to, gate, ok := r.statePair(rec, "to", "only_through"); ok {
				r.m.Claims = append(r.m.Claims, model.OnlyThrough{Target: to, Gate: gate, Pos: item.Pos})
			}
		case rec.get("never_together") != nil && len(rec.values) == 1:
			n := rec.get("never_together")
			if states, ok := distinct(r, n, "never_together", r.activeState); ok && len(states) == 1 {
				r.Errorf(n.Pos, source.BadValue, "never_together is a list of two states or more, as in [unpaid, shipped]")
			} else if ok {
				r.m.Claims = append(r.m.Claims, model.NeverTogether{States: states, Pos: item.Pos})
			}
		case !rec.flawed:
			r.Errorf(item.Pos, source.BadValue, "a claim is {from: A, never: B}, {to: B, only_through: A} or {never_together: [A, B]}")
		}
	}
}

func (r *reader) statePair(rec record, firstKey, secondKey string) (first, second *model.State, ok bool) {
	first, firstOK := r.activeState(rec.get(firstKey))
	second, secondOK := r.activeState(rec.get(secondKey))
	return first, second, firstOK && secondOK
}
