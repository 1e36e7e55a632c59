package read

import (
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

func (r *reader) claims(n *node) {
	items := r.items(n, "claims is a list of {from, never} and {to, only_through} pairs")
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
