package traffic

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store"
)

// A clockName is what a deadline is stored under.
type clockName struct{ state, name string }

func stateName(state reflect.Value) string {
	if state.IsZero() {
		return ""
	}
	return state.Interface().(fmt.Stringer).String()
}

func deadlinesOf(list reflect.Value) map[clockName]time.Time {
	deadlines := map[clockName]time.Time{}
	for _, d := range list.Seq2() {
		deadlines[clockName{stateName(d.FieldByName("State")), get[string](d, "Name")}] = get[time.Time](d, "At")
	}
	return deadlines
}

// fresh returns the deadlines that m would have if it were new.
func (p *process) fresh(m reflect.Value) map[clockName]time.Time {
	return deadlinesOf(call(p.def, "Deadlines", m, time.Now())[0])
}

// clockNamed returns the timeout that would fire a deadline of m.
func (p *process) clockNamed(m reflect.Value, id clockName) (*fsmimpl.Timeout, bool) {
	owner, ok := p.activeState(m, id.state)
	if !ok {
		return nil, false
	}
	timeouts := p.table.States[owner.Uint()].Timeouts
	if i := slices.IndexFunc(timeouts, func(t fsmimpl.Timeout) bool { return t.Event == p.eventName(id.name) }); i >= 0 {
		return &timeouts[i], true
	}
	return nil, false
}

func (p *process) nameOf(clock *fsmimpl.Timeout) clockName {
	return clockName{p.table.States[clock.State].Name, clock.Event}
}

// checkDeadlinesLoad checks that a timeout with the same state and event has the same deadline.
func checkDeadlinesLoad(older, newer *process, stored, loaded entry) {
	for id, at := range stored.deadlines {
		if clock, ok := newer.clockNamed(loaded.machine, id); ok && !loaded.deadlines[newer.nameOf(clock)].Equal(at) {
			newer.t.Fatalf("the deadlines %v of %s load as %v", stored.deadlines, older.save(stored.machine), loaded.deadlines)
		}
	}
}

// checkDeadlinesKept checks what actor has done to the deadlines of p. before and after are the
// entry as p sees it, and own is after as actor does. It returns how many only p knew, and still has.
func (p *process) checkDeadlinesKept(actor *process, key store.Key, before, after, own entry) (kept int) {
	records := p.recordsBetween(key, before.machine, after.machine)
	fail := func(id clockName, what string) {
		p.t.Fatalf("%s %s the deadline %v of %s in %v\nfrom %s %v\nto   %s %v", actor.name, what, id, p.name, records,
			p.save(before.machine), before.deadlines, p.save(after.machine), after.deadlines)
	}
	for id := range own.deadlines {
		if clock, known := p.clockNamed(after.machine, id); known && after.deadlines[p.nameOf(clock)].IsZero() {
			fail(id, "has hidden")
		}
	}
	for id, at := range after.deadlines {
		if clock, known := actor.clockNamed(own.machine, id); known && !own.deadlines[actor.nameOf(clock)].Equal(at) || !known && !before.deadlines[id].Equal(at) {
			fail(id, "has another time for")
		}
	}
	for id, at := range before.deadlines {
		clock, covers := p.clockNamed(after.machine, id)
		if _, known := actor.clockNamed(own.machine, id); known || !covers {
			continue
		}
		owner := p.state(clock.State)
		left := slices.ContainsFunc(records, func(r record) bool {
			return slices.ContainsFunc(r.exited, func(name string) bool { return slices.ContainsFunc(p.states[name], owner.Equal) })
		})
		reset := slices.ContainsFunc(records, func(r record) bool { return slices.Contains(clock.ResetOn, r.event) }) ||
			clock.At && !p.fresh(before.machine)[id].Equal(p.fresh(after.machine)[id])
		switch stands := after.deadlines[id].Equal(at); {
		case !stands && !left:
			fail(id, "has lost")
		case stands && (left || reset):
			fail(id, "has failed to stop")
		case stands:
			kept++
		}
	}
	return kept
}
