package traffic

import (
	"errors"
	"maps"
	"reflect"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
)

// checkQueries checks that each query by a state or by an index finds all that it should. If
// mayRefuse is set, it can ask for an Upgrade instead.
func (p *process) checkQueries(mayRefuse bool) {
	all := p.entries()
	check := func(query reflect.Value, selects func(m reflect.Value) bool) (want int) {
		found, err := p.list(query)
		refused := mayRefuse && errors.Is(err, sqlstore.ErrUpgradeNeeded)
		if !refused {
			p.must(err)
		}
		for key, e := range all {
			if _, got := found[key]; got != selects(e.machine) && !refused {
				p.t.Fatalf("whether %+v finds %s: got %t", query, p.save(e.machine), got)
			} else if selects(e.machine) {
				want++
			}
		}
		return want
	}
	counts := p.ok(call(p.store, "Count", p.t.Context(), p.query(nil)))
	for _, number := range p.table.AllStates() {
		state := p.state(number)
		want := check(p.query([]reflect.Value{state}), func(m reflect.Value) bool { return call(m, "In", state)[0].Bool() })
		if got := counts.MapIndex(state); got.IsValid() != (want > 0) || want > 0 && int(got.Int()) != want {
			p.t.Fatalf("%d machines are in %v, and the counts are %v", want, state, counts)
		}
	}
	matchesOf := func(m reflect.Value) []fsm.Match { return call(p.def, "Matches", m)[0].Interface().([]fsm.Match) }
	for _, e := range all {
		for i, match := range matchesOf(e.machine) {
			check(p.query(nil, match), func(m reflect.Value) bool { return matchesOf(m)[i] == match })
		}
	}
}

// checkUpgrade upgrades the store, which may change no machine, sets no deadline but those with
// at, and may start a clock only if it was said to be needed. untouched has the entries that only
// older has written, as that saw them.
func (p *process) checkUpgrade(needed bool, older *process, untouched map[store.Key]entry) (started int) {
	p.checkQueries(needed)
	before := p.entries()
	if report := p.ok(call(p.store, "Upgrade", p.t.Context(), sqlstore.UpgradeOptions{})).Interface().(sqlstore.UpgradeReport); report.Unreadable > 0 {
		p.t.Fatalf("Upgrade reports %+v", report)
	}
	for key, e := range p.entries() {
		kept := maps.Clone(e.deadlines)
		for id, at := range before[key].deadlines {
			clock, _ := p.clockNamed(e.machine, id)
			kept[id] = at
			if clock.At {
				kept[id] = p.fresh(e.machine)[id]
			}
			if kept[id].IsZero() {
				delete(kept, id)
			}
		}
		for id := range e.deadlines {
			if before[key].deadlines[id].IsZero() {
				started++
			}
		}
		if p.save(e.machine) != p.save(before[key].machine) || !maps.Equal(kept, e.deadlines) || started > 0 && !needed {
			p.t.Fatalf("Upgrade, needed: %t, turns\n%s %v into\n%s %v", needed, p.save(before[key].machine), before[key].deadlines, p.save(e.machine), e.deadlines)
		}
		if old, ok := untouched[key]; ok {
			p.checkStarted(older, old, e)
		}
	}
	p.checkQueries(false)
	return started
}

// checkStarted checks that every clock runs, unless the old spec had it too and may have spent it.
func (p *process) checkStarted(older *process, old, e entry) {
	had := map[clockName]bool{}
	for name := range older.states {
		owner, active := older.activeState(old.machine, name)
		if !active {
			continue
		}
		for _, oldClock := range older.table.States[owner.Uint()].Timeouts {
			if clock, ok := p.clockNamed(e.machine, older.nameOf(&oldClock)); ok {
				had[p.nameOf(clock)] = true
			}
		}
	}
	for id := range p.fresh(e.machine) {
		clock, _ := p.clockNamed(e.machine, id)
		move, err := attempt(p.def, "Apply", e.machine, clock.Zero)
		// A timeout that would be ignored makes no difference.
		if e.deadlines[id].IsZero() && !had[id] && (err != nil || !get[bool](move, "Ignored")) {
			p.t.Fatalf("after Upgrade, %s has no deadline for %v", p.save(e.machine), id)
		}
	}
}
