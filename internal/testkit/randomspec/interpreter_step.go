package randomspec

import (
	"maps"
	"slices"

	"github.com/fsmkit/fsmkit/internal/testkit/driver"
)

// A step is SCXML's microstep: the rows that are taken at one time.
type step struct {
	occurrence
	taken             []transition
	exited, entered   []*state
	ignored, deferred bool
	after             value
	// histories has those that led the step into their parent's states.
	histories []*state
}

// take makes a step, unless that would break an invariant.
func (m *move) take(e occurrence, c choice) *refusal {
	s := step{occurrence: e, after: m.value}
	s.taken = removeConflicts(c.picked, m.active)
	for _, t := range s.taken {
		s.exited = append(s.exited, t.exits(m.active)...)
	}
	s.exited = inFileOrder(s.exited)
	s.after.records = m.record(s.exited)

	entry := newEntry(func(history *state) []*state { return s.after.records[history].states })
	for _, t := range s.taken {
		entry.addTargets(t.to, t.domain())
	}
	s.entered = entry.states
	s.histories = slices.AppendSeq(slices.Clone(entry.defaulted), maps.Values(entry.recalled))
	s.after.active = inFileOrder(append(filter(m.active, func(a *state) bool { return !slices.Contains(s.exited, a) }), s.entered...))
	slices.Reverse(s.exited)

	s.after.data = m.newData(s, entry)
	if broken := m.brokenInvariant(s.after); broken != nil {
		m.features.addIf(stateInvariantBroken, broken.state != nil)
		return &refusal{driver.Invariant, broken.name}
	}
	if s.after.finished() {
		m.shown.addIf(recordDropped, len(s.after.records) > 0)
		s.after.records = nil
	}
	m.shown.addStep(m.Machine, m.value, c, s, entry)
	m.value, m.steps = s.after, append(m.steps, s)
	return nil
}

// record returns the records as they are once some states have been left.
func (v value) record(exited []*state) map[*state]record {
	records := map[*state]record{}
	maps.Copy(records, v.records)
	for _, parent := range exited {
		for _, h := range parent.histories {
			states := filter(v.active, func(s *state) bool { return s.parent == parent || h.history == deep && s.inside(parent) })
			records[h] = record{states, only(v.data, fieldsOf(states))}
		}
	}
	return records
}

func only(data driver.Fields, fields []field) driver.Fields {
	kept := driver.Fields{}
	for _, f := range fields {
		kept[f.goName] = data[f.goName]
	}
	return kept
}

// newData gives each field the first that there is of: its entry in set, an argument, a
// recorded value, its start, zero if it is optional, and the value that it had.
func (m *move) newData(s step, entry *entry) driver.Fields {
	data := maps.Clone(m.data)
	for _, entered := range s.entered {
		for _, f := range entered.fields {
			switch history := entry.recalled[entered]; {
			case s.event != nil && hasField(s.args, f):
				data[f.goName] = s.values[f.goName]
			case history != nil:
				data[f.goName] = s.after.records[history].data[f.goName]
			case f.optional:
				data[f.goName] = driver.Value{}
			}
		}
	}
	for _, t := range s.taken {
		for _, a := range t.set {
			data[a.field.goName] = a.value.eval(m.env(s.occurrence))
		}
	}
	m.shown.addIf(startedOnEntry, startFields(data, s.entered, func(owner *state, f field) bool {
		isSet := slices.ContainsFunc(s.taken, func(t transition) bool { return t.sets(f) })
		return isSet || s.event != nil && hasField(s.args, f) || entry.recalled[owner] != nil
	}))
	return only(data, m.fields(s.after))
}

// startFields evaluates the starts of some states in file order, and reports whether there were any.
// A start is drawn to read only the fields that come after it in its state.
func startFields(data driver.Fields, states []*state, hasValue func(*state, field) bool) (started bool) {
	for _, s := range inFileOrder(states) {
		for _, f := range slices.Backward(s.fields) {
			if f.start != nil && !hasValue(s, f) {
				data[f.goName], started = f.start.eval(&env{value: value{data: data}}), true
			}
		}
	}
	return started
}
