package read

import (
	"regexp"
	"time"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
	"github.com/fsmkit/fsmkit/spec/internal/yamltree"
)

func (r *reader) timeoutList() {
	for _, s := range r.m.RootAndStates() {
		if n := r.timeouts[s]; n != nil && s.Final {
			r.Errorf(n.Pos, source.BadTimeout, "state %q is final, so it cannot time out", s.Text)
		} else if n != nil {
			r.timeout(s, r.record(n, timeoutShape))
		}
	}
}

func (r *reader) timeout(s *model.State, rec record) {
	t := &model.Timeout{Pos: rec.pos}
	if n := r.require(rec, "after"); n != nil {
		r.after(t, n)
	}
	findEvent := func(n *node) (*model.Event, bool) { return lookup(r, r.events, n) }
	if n := rec.get("reset_on"); len(oneOrMore(n)) > 0 {
		t.ResetOn, _ = distinct(r, n, "reset_on", findEvent)
	}
	n := r.require(rec, "event")
	if event, ok := findEvent(n); ok {
		t.Event, t.EventPos = event, n.Pos
	} else {
		// Keep the timeout, so that its duration is still type-checked.
		t.Event = &model.Event{}
	}
	s.Timeout = t
}

// almostDuration matches a number with no unit, or with one that Go lacks.
var almostDuration = regexp.MustCompile(`^[-+]?([\d.]+ *[\pL]* *)+$`)

func (r *reader) after(t *model.Timeout, n *node) {
	t.Text = n.Text
	if fixed, err := time.ParseDuration(n.Text); err == nil && n.Kind == yamltree.Scalar {
		t.Fixed, t.AfterPos = fixed, n.Pos
		return
	}
	if almostDuration.MatchString(n.Text) {
		r.Errorf(n.Pos, source.BadTimeout, "%q is not a duration; write a number and one of the units ns, us, ms, s, m and h, as in 1h30m", n.Text)
		return
	}
	t.After, t.AfterPos = r.expr(n), n.Pos
}
