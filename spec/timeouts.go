package spec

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
		r.after(t, s, n)
	}
	findEvent := func(n *node) (*model.Event, bool) { return lookup(r, r.events, n) }
	if n := rec.get("reset_on"); len(oneOrMore(n)) > 0 {
		t.ResetOn = distinct(r, n, "reset_on", findEvent)
	}
	n := r.require(rec, "event")
	if event, ok := findEvent(n); ok {
		t.Event = event
		r.checkTimeoutEvent(s, event, n.Pos)
	} else {
		// Keep the timeout, so that its duration is still type-checked.
		t.Event = &model.Event{}
	}
	s.Timeout = t
}

// almostDuration matches a number with no unit, or with one that Go lacks.
var almostDuration = regexp.MustCompile(`^[-+]?([\d.]+ *[\pL]* *)+$`)

func (r *reader) after(t *model.Timeout, s *model.State, n *node) {
	t.Text = n.Text
	if fixed, err := time.ParseDuration(n.Text); err == nil && n.Kind == yamltree.Scalar {
		t.Fixed = fixed
		return
	}
	if almostDuration.MatchString(n.Text) {
		r.Errorf(n.Pos, source.BadTimeout, "%q is not a duration; write a number and one of the units ns, us, ms, s, m and h, as in 1h30m", n.Text)
		return
	}
	t.After = r.expr(n)
	r.checkData(t.After, s, "a timeout reads the fields of the machine and of its own state")
	r.forbidEvent(t.After, "a timeout")
}

// checkTimeoutEvent checks that the event can always be fired when it is due.
func (r *reader) checkTimeoutEvent(s *model.State, event *model.Event, at source.Pos) {
	if len(event.Args) > 0 {
		r.Errorf(at, source.BadTimeout, "event %q has arguments, which a timeout cannot give", event.Text)
	}
	for _, leaf := range s.Leaves() {
		switch cell := leaf.Cell(event); {
		case leaf.Final || r.gaps:
			continue
		case cell == nil:
			r.Errorf(at, source.BadTimeout, "the timeout covers state %q, which has no row for %q", leaf.Text, event.Text)
		case cell.Refusable():
			r.Errorf(at, source.BadTimeout, "the timeout covers state %q, where a guard can refuse %q; add a last row without a guard", leaf.Text, event.Text)
		default:
			continue
		}
		return
	}
}
