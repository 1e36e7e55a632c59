package read

import (
	"regexp"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl/duration"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
	"github.com/fsmkit/fsmkit/spec/internal/yamltree"
)

func (r *reader) timeoutList() {
	for _, s := range r.m.RootAndStates() {
		n := r.timeouts[s]
		if n != nil && s.Final {
			r.Errorf(n.Pos, source.BadTimeout, "state %q is final, so it cannot time out", s.Text)
			continue
		}
		for _, item := range oneOrMore(n) {
			s.Timeouts = append(s.Timeouts, r.timeout(s, r.record(item, timeoutShape)))
		}
	}
}

func (r *reader) timeout(s *model.State, rec record) *model.Timeout {
	t := &model.Timeout{Pos: rec.pos}
	if at := rec.get("at"); at != nil {
		r.at(t, rec)
	} else if n := r.require(rec, "after"); n != nil {
		r.after(t, n)
	}
	findEvent := func(n *node) (*model.Event, bool) { return lookup(r, r.events, n) }
	if n := rec.get("reset_on"); len(oneOrMore(n)) > 0 {
		t.ResetOn, _ = distinct(r, n, "reset_on", findEvent)
	}
	n := r.require(rec, "event")
	event, ok := findEvent(n)
	if !ok {
		// Keep the timeout, so that its duration is still type-checked.
		t.Event = &model.Event{}
		return t
	}
	if slices.ContainsFunc(s.Timeouts, func(earlier *model.Timeout) bool { return earlier.Event == event }) {
		r.Errorf(n.Pos, source.BadTimeout, "an earlier timeout in this list fires %q, and a stored deadline is known by its event; give each its own, and list both in the row", event.Text)
	}
	t.Event, t.EventPos = event, n.Pos
	return t
}

func (r *reader) at(t *model.Timeout, rec record) {
	n := rec.get("at")
	t.At, t.Text, t.TextPos = true, n.Text, n.Pos
	if _, isDuration := duration.Parse(n.Text); isDuration {
		r.Errorf(n.Pos, source.BadTimeout, "at is an instant, such as data.pay_by; for a duration write after: %s", n.Text)
		t.Expr = badExpr(n.Pos)
	} else {
		t.Expr = r.expr(n)
	}
	if after := rec.get("after"); after != nil {
		r.Errorf(after.Pos, source.BadTimeout, "a timeout has either after or at; for both, make timeout a list of two")
	}
	if reset := rec.get("reset_on"); reset != nil {
		r.Errorf(reset.Pos, source.BadTimeout, "a timeout with at has no clock to reset; to move it, set the field that it reads")
	}
}

// almostDuration matches a number with no unit, or with one that Go lacks.
var almostDuration = regexp.MustCompile(`^[-+]?([\d.]+ *[\pL]* *)+$`)

func (r *reader) after(t *model.Timeout, n *node) {
	t.Text = n.Text
	if fixed, ok := duration.Parse(n.Text); ok && n.Kind == yamltree.Scalar {
		t.Fixed, t.TextPos = fixed, n.Pos
		return
	}
	if almostDuration.MatchString(n.Text) {
		r.Errorf(n.Pos, source.BadTimeout, "%q is not a duration; write a number and one of the units ns, us, ms, s, m, h and d, as in 1h30m, up to 292 years", n.Text)
		return
	}
	t.Expr, t.TextPos = r.expr(n), n.Pos
}
