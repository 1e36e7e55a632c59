package randomspec

import (
	"runtime"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/internal/testkit/driver"
)

const (
	mostSteps = 1000
	mostHeld  = 64
)

// A value is all that a machine is, but for its version. It is never changed in place.
type value struct {
	active  []*state      // in file order, without the root
	data    driver.Fields // the active fields
	records map[*state]record
	queue   []occurrence
}

// A record is what a history remembers.
type record struct {
	states []*state // in file order, without the parent
	data   driver.Fields
}

// An occurrence is an event with its arguments. It is zero for automatic rows.
type occurrence struct {
	*event
	values driver.Fields
}

func (v value) leaves() []*state { return filter(v.active, (*state).isLeaf) }

// stateOf returns what State returns for the root, or what a region's field holds.
func (v value) stateOf(top *state) *state { return standIn(filter(v.leaves(), top.holds)[0], top) }

func (v value) finished() bool { return v.active[0].final }

// An interpreter runs a spec by walking its tree and its rows on every event.
type interpreter struct {
	*Machine
	value
	version   uint64
	now       time.Duration
	deadlines map[*timeout]time.Duration
	// fired has the date for which a timeout with "at" has fired, until its clock next starts.
	fired map[*timeout]time.Duration
	// path holds the steps that have been committed, beginning with the first entry.
	path     []step
	features Tally
}

// A move is the steps of one event, which count only if all of them succeed.
type move struct {
	*interpreter
	value
	steps []step
	noted []int
	// shown holds the features that count once the move is committed.
	shown Tally
}

// A refusal is why a move ends without an effect.
type refusal struct{ kind, reason string }

// try runs f on a new move, and turns a division by zero into a refusal.
func (in *interpreter) try(f func(*move) *refusal) (m *move, refused *refusal) {
	m = &move{interpreter: in, value: in.value, shown: Tally{}}
	defer func() {
		if p := recover(); p != nil {
			if err, ok := p.(runtime.Error); !ok || err.Error() != "runtime error: integer divide by zero" {
				panic(p)
			}
			in.features.addIf(laterStepPanics, len(m.steps) > 0)
			refused = &refusal{kind: driver.Panicked}
		}
	}()
	return m, f(m)
}

func (in *interpreter) commit(m *move) {
	in.value, in.path = m.value, slices.Concat(in.path, m.steps)
	in.features.merge(m.shown)
}

// start makes the machine, passing over the fields that the states do not have. With no
// states it is a new machine, which takes its automatic rows.
func (in *interpreter) start(restored []*state, version uint64, data driver.Fields) (o driver.Observation) {
	in.value, in.version = value{active: restored, data: driver.Fields{}}, version
	if restored == nil {
		first := newEntry(func(*state) []*state { return nil })
		first.addDefault(in.root)
		in.active = first.states
	}
	for _, f := range in.fields(in.value) {
		in.data[f.goName] = data[f.goName]
	}
	if restored == nil {
		in.features.addIf(startedOnCreation, startFields(in.data, append([]*state{in.root}, in.active...), func(*state, field) bool { return false }))
	}
	if in.brokenInvariant(in.value) != nil {
		in.features.add(invariantOnCreation)
		return driver.Observation{Verdict: driver.Verdict{Kind: driver.Invariant}}
	}
	in.path = []step{{entered: in.active, after: in.value}}
	if restored == nil {
		m, refused := in.try((*move).settle)
		if refused != nil {
			in.features.add(creationRefusedInStep)
			in.features.addIf(driver.Unsettled, refused.kind == driver.Unsettled)
			return driver.Observation{Verdict: driver.Verdict{Kind: refused.kind}}
		}
		in.features.addIf(automaticOnCreation, len(m.steps) > 0)
		in.commit(m)
	} else if choice := in.choose(in.value, nil, in.holdsWithoutEvent); len(choice.picked) > 0 {
		in.features.add(restoredUnsettled)
	}
	in.deadlines, in.fired = map[*timeout]time.Duration{}, map[*timeout]time.Duration{}
	for _, t := range in.timeouts(in.value) {
		in.startClock(t)
	}
	o.Verdict.Kind = driver.Accepted
	in.describe(&o)
	return o
}

// fields returns those that are active in v, the machine's own included.
func (m *Machine) fields(v value) []field { return slices.Concat(m.root.fields, fieldsOf(v.active)) }

func (in *interpreter) fire(e occurrence) (o driver.Observation) {
	defer in.describe(&o)
	m, refused := in.try(func(m *move) *refusal { return m.run(e) })
	defer func() { o.Noted = driver.Notes(m.noted, o.Verdict.Kind, in.keys != Nested) }()
	if refused != nil {
		in.features.add(Feature(refused.kind))
		o.Verdict.Kind = refused.kind
		if refused.kind != driver.Panicked {
			o.Verdict = driver.Verdict{
				Kind: refused.kind, Machine: in.text, State: in.stateOf(in.root).text, Event: e.text, Reason: refused.reason,
				Allowed: mapped(in.allowed(), (*event).String),
			}
		}
		return o
	}
	in.features.add(driver.Accepted)
	o.Verdict.Kind = driver.Accepted
	in.describeMove(&o, m.steps)
	before := in.value
	in.commit(m)
	if !o.Ignored {
		in.version++
		o.Started, o.Stopped = in.moveClocks(before, m.steps)
	}
	return o
}

// run makes the whole move: the event's rows, automatic rows, and held events.
func (m *move) run(e occurrence) *refusal {
	c := m.offer(e)
	switch {
	case !c.tried:
		return &refusal{kind: driver.Illegal}
	case len(c.picked) == 0:
		m.features.addRefusal(c)
		return &refusal{driver.Guard, reasonFor(c.failed)}
	case c.ignores():
		m.ignore(e, c)
		return nil
	case c.defers() && len(m.queue) == mostHeld:
		m.features.add(queueFull)
		return &refusal{driver.Guard, "too many events are held already"}
	}
	if refused := m.takeAndSettle(e, c); refused != nil {
		m.features.addIf(fifthStepFails, refused.kind == driver.Invariant && len(m.steps) >= 4)
		return refused
	}
	return m.release()
}

func (m *move) ignore(e occurrence, c choice) {
	m.steps = append(m.steps, step{occurrence: e, taken: c.picked, ignored: true, after: m.value})
}

func (m *move) hold(e occurrence, c choice) {
	m.shown.add(eventHeld)
	m.shown.addIf(deferBeatsRow, slices.ContainsFunc(c.picked, func(t transition) bool { return t.to != nil }))
	m.queue = append(slices.Clip(m.queue), e)
	m.steps = append(m.steps, step{occurrence: e, taken: filter(c.picked, func(t transition) bool { return t.defers }), deferred: true, after: m.value})
}

func (m *move) takeAndSettle(e occurrence, c choice) *refusal {
	if c.ignores() {
		m.ignore(e, c)
	} else if c.defers() {
		m.hold(e, c)
	} else if refused := m.take(e, c); refused != nil {
		return refused
	}
	return m.settle()
}

// settle takes automatic rows until none holds.
func (m *move) settle() *refusal {
	for {
		c := m.offer(occurrence{})
		if len(c.picked) == 0 {
			return nil
		}
		if len(m.steps) >= mostSteps {
			return &refusal{driver.Unsettled, "automatic rows are still being taken after 1000 steps"}
		}
		if refused := m.take(occurrence{}, c); refused != nil {
			return refused
		}
	}
}

// release offers the held events, oldest first, and starts over when one leaves the queue.
func (m *move) release() *refusal {
	for i := 0; i < len(m.queue); i++ {
		e := m.queue[i]
		c := m.offer(e)
		if len(c.picked) == 0 || c.defers() {
			m.shown.addIf(heldAgain, c.defers())
			m.shown.addIf(heldThoughRefused, !c.defers())
			m.shown.addIf(heldWhenFinished, m.finished())
			continue
		}
		before, steps := m.value, len(m.steps)
		m.queue = slices.Delete(slices.Clone(m.queue), i, i+1)
		// Automatic rows also follow one that is ignored, since their guards may read the queue.
		if refused := m.takeAndSettle(e, c); refused == nil {
			m.shown.addIf(heldIgnored, c.ignores())
			m.shown.addIf(heldTaken, !c.ignores())
			m.shown.addIf(heldOvertakes, !c.ignores() && i > 0)
		} else if refused.kind == driver.Invariant {
			m.shown.add(heldBreaksInvariant)
			m.value, m.steps = before, m.steps[:steps]
			continue
		} else {
			return refused
		}
		i = -1
	}
	return nil
}

// reload drops what JSON does not keep.
func (in *interpreter) reload() (o driver.Observation) {
	in.features.addIf(recordReloaded, len(in.records) > 0)
	in.features.addIf(queueReloaded, len(in.queue) > 0)
	in.features.addRenames(in.Machine, in.value)
	in.value = in.saved()
	o.Verdict.Kind = driver.Accepted
	in.describe(&o)
	return o
}

func (m *Machine) brokenInvariant(v value) *invariant {
	for _, i := range m.invariants {
		if (i.state == nil || slices.Contains(v.active, i.state)) && !i.eval(&env{value: v}).Bool {
			return &i
		}
	}
	return nil
}
