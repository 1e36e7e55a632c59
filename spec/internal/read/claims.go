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
		claim := &model.Claim{WithData: r.flag(rec, "with_data"), Pos: item.Pos}
		if r.claimedStates(claim, rec.without("with_data")) {
			r.m.Claims = append(r.m.Claims, claim)
		}
	}
}

// claimedStates reads the kind and the states of a claim, and reports whether it could.
func (r *reader) claimedStates(claim *model.Claim, rec record) (ok bool) {
	switch {
	case rec.get("from") != nil && rec.get("never") != nil && len(rec.values) == 2:
		claim.Kind = model.Never
		claim.States, ok = r.statePair(rec, "from", "never")
	case rec.get("to") != nil && rec.get("only_through") != nil && len(rec.values) == 2:
		claim.Kind = model.OnlyThrough
		claim.States, ok = r.statePair(rec, "to", "only_through")
	case rec.get("never_together") != nil && len(rec.values) == 1:
		n := rec.get("never_together")
		claim.Kind = model.NeverTogether
		claim.States, ok = distinct(r, n, "never_together", r.activeState)
		if ok && len(claim.States) == 1 {
			r.Errorf(n.Pos, source.BadValue, "never_together is a list of two states or more, as in [unpaid, shipped]")
			return false
		}
	case !rec.flawed:
		r.Errorf(claim.Pos, source.BadValue, "a claim is {from: A, never: B}, {to: B, only_through: A} or {never_together: [A, B]}")
	}
	return ok
}

func (r *reader) statePair(rec record, firstKey, secondKey string) ([]*model.State, bool) {
	first, firstOK := r.activeState(rec.get(firstKey))
	second, secondOK := r.activeState(rec.get(secondKey))
	return []*model.State{first, second}, firstOK && secondOK
}
