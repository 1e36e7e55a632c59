package fsmtest

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strings"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/claims"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/deep"
)

// The built-in properties, as failures name them. Invariants go by their own names.
const (
	noPanic               = `property "no expression panics"`
	noMutation            = `property "a move changes nothing in place"`
	refusalChangesNothing = `property "a refused move changes nothing"`
	finalAbsorbs          = `property "final states absorb"`
	movesSettle           = `property "automatic rows come to an end"`
	neverStuck            = `property "no machine is stuck"`
	jsonRoundTrips        = `property "JSON round-trips"`
	replayRoundTrips      = `property "replay round-trips"`
)

// A violation is a property that does not hold, and how.
type violation struct {
	property, detail string
	// shownBy is the call that shows it, if firing the events does not.
	shownBy string
}

func violated(property, format string, args ...any) *violation {
	return &violation{property: property, detail: fmt.Sprintf(format, args...)}
}

// calling notes the call that shows v, which may be nil.
func (v *violation) calling(call string) *violation {
	if v != nil {
		v.shownBy = call
	}
	return v
}

// protect turns a panic into a violation.
func protect(check func() *violation) (v *violation) {
	defer func() {
		if value := recover(); value != nil {
			v = violated(noPanic, "%v%s", value, panicSite())
		}
	}()
	return check()
}

// panicSite lists the frames of the spec's code, while its panic is recovered.
func panicSite() string {
	const most, skipped = 8, 3
	own, fsmPath := reflect.TypeFor[Facts]().PkgPath(), reflect.TypeFor[fsm.Action]().PkgPath()
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(skipped, callers)])
	var site strings.Builder
	for shown := 0; shown < most; {
		frame, more := frames.Next()
		inRuntime := strings.HasPrefix(frame.Function, fsmPath+".") || strings.HasPrefix(frame.Function, fsmPath+"/fsmimpl.")
		if !more || inRuntime && shown > 0 || strings.HasPrefix(frame.Function, own+".") || strings.HasSuffix(frame.Function, ").Fire") {
			break
		}
		if !inRuntime && !strings.HasPrefix(frame.Function, "runtime.") {
			fmt.Fprintf(&site, "\n  at %s (%s:%d)", frame.Function[strings.LastIndex(frame.Function, "/")+1:], frame.File, frame.Line)
			shown++
		}
	}
	return site.String()
}

// A watched is a machine with a deep copy of its data, which shows whether a move
// has changed that data in place.
type watched struct {
	machine  machine
	original reflect.Value
}

func watch(m machine) watched { return watched{m, deep.Clone(m.data)} }

// begin makes a new machine, and checks it. ok is false if the data is refused.
func (r *run) begin(start *input) (w watched, ok bool, v *violation) {
	v = protect(func() *violation {
		m, made, v := r.create(start.value)
		ok = made
		if !ok || v != nil {
			return v
		}
		w = watch(m)
		return r.changed(noMutation, "the constructor", "data", deep.Changed(start.original, start.value))
	})
	if v == nil && ok {
		v = protect(func() *violation {
			r.deadlines(w.machine)
			return nil
		}).calling(r.definitionName() + ".Deadlines(m, time.Now())")
	}
	if v == nil && ok {
		v = r.inspect(w)
	}
	return w, ok, v
}

// inspect checks what holds of a machine however it was reached.
func (r *run) inspect(w watched) *violation {
	v := protect(func() *violation {
		r.available(w.machine)
		return r.changed(noMutation, "a guard or a timeout", "data", deep.Changed(w.original, w.machine.data))
	})
	if v != nil {
		return v.calling(r.definitionName() + ".Available(m)")
	}
	if v := protect(func() *violation { return r.checkJSON(w.machine) }); v != nil {
		return v.calling("json.Marshal(m)")
	}
	return r.checkNotStuck(w.machine)
}

// fire makes a move, with only the checks that need no copy of the data. ok
// reports whether the move was accepted.
func (r *run) fire(m machine, e fsm.Event) (made move, ok bool, v *violation) {
	v = protect(func() *violation {
		var err error
		made, err = r.apply(m, e)
		if errors.Is(err, fsm.ErrInvariant) {
			rejection, _ := errors.AsType[*fsm.Rejection](err)
			culprit := e.EventName() + " in state " + r.stateName(m)
			if r.automatic {
				culprit += ", or an automatic row after it,"
			}
			return violated("invariant "+rejection.Reason(), "no guard keeps %s from breaking it", culprit)
		}
		if errors.Is(err, fsm.ErrUnsettled) {
			return violated(movesSettle, "%v", err)
		}
		ok = err == nil
		return nil
	})
	if !ok {
		return made, false, v
	}
	r.took(made.rows)
	if m.final && (!made.ignored || made.after.state != m.state || made.after.version != m.version) {
		return made, true, violated(finalAbsorbs, "%s moves the machine on from %s", e.EventName(), r.stateName(m))
	}
	if len(r.facts.Claims) > 0 {
		var steps fsmimpl.Move
		_ = r.plain.Apply(&steps, m.boxed, e) // It has just been accepted.
		made.after.past, v = r.follow(m.past, &steps)
	}
	if v != nil {
		return made, true, v
	}
	return made, true, protect(func() *violation {
		r.timeouts(made)
		return nil
	}).calling(r.definitionName() + ".Deadlines(m, time.Now())")
}

// follow returns what the claims remember after a move, and the first that it breaks.
func (r *run) follow(past claims.Past, made *fsmimpl.Move) (claims.Past, *violation) {
	past, broken := r.claims.Follow(past, made)
	if len(broken) == 0 {
		return past, nil
	}
	return past, violated("claim "+r.facts.Claims[broken[0]].Text, "the guards allow moves that break it")
}

// took notes the rows of a move or of a creation. Each after the first counts as a move.
func (r *run) took(rows []rowKey) {
	for _, row := range rows {
		r.taken[row] = true
	}
	r.work += max(len(rows)-1, 0)
}

// fireAndCheck makes a move with every check but those of inspect.
func (r *run) fireAndCheck(w watched, e *input) (made move, ok bool, v *violation) {
	made, ok, v = r.fire(w.machine, e.event)
	if v != nil {
		return made, ok, v
	}
	property := refusalChangesNothing
	if ok {
		property = noMutation
	}
	name := e.event.EventName()
	v = r.changed(property, name, "data", deep.Changed(w.original, w.machine.data))
	if v == nil {
		v = r.changed(property, name, "event", deep.Changed(e.original, e.value))
	}
	if v == nil && ok {
		v = protect(func() *violation { return r.checkReplay(w.machine, made.after, e) })
	}
	if v == nil && ok {
		v = r.checkProperties(made)
	}
	return made, ok, v
}

func (r *run) checkProperties(made move) *violation {
	for _, p := range r.properties {
		v := protect(func() *violation {
			if err := p.check(made); err != nil {
				return violated("", "%v", err)
			}
			return nil
		})
		if v != nil {
			v.property = fmt.Sprintf("property %q", p.name)
			return v
		}
	}
	return nil
}

// changed blames culprit for a difference in the data or the event. d may be nil.
func (r *run) changed(property, culprit, root string, d *deep.Difference) *violation {
	switch {
	case d == nil:
		return nil
	case d.Spare:
		return violated(property, "%s writes to %s%s, in an array that copies of the machine share; clip the slice before appending to it", culprit, root, d.Path)
	default:
		return violated(property, "%s changes %s%s from %s to %s, and copies of the machine share it; build a new value instead",
			culprit, root, d.Path, r.builder.Printer.Value(d.A), r.builder.Printer.Value(d.B))
	}
}
