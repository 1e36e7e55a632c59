package property_test

import (
	"maps"
	"runtime"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/property_test/testdata/driver"
)

// A candidate is a row that may take an event, and the state that it is a row of.
type candidate struct {
	*row
	source *state
}

// candidates returns the rows to try: innermost state first, "any" last,
// otherwise in file order, and none after one that has no guard.
func (m *machine) candidates(leaf *state, e *event) (found []candidate) {
	for _, s := range leaf.lineage() {
		for _, r := range m.rows {
			seen := slices.ContainsFunc(found, func(c candidate) bool { return c.row == r })
			switch {
			case seen || !slices.Contains(r.events, e):
				continue
			case slices.Contains(r.from, s):
				found = append(found, candidate{r, s})
			case r.from == nil && s == m.root && !leaf.final:
				found = append(found, candidate{r, leaf})
			default:
				continue
			}
			if len(r.guards) == 0 {
				return found
			}
		}
	}
	return found
}

// route follows SCXML's external transition: it stays within the innermost
// state that is a proper ancestor of both source and target.
func route(leaf, source, target *state) (exited, entered []*state) {
	domain := source.parent
	for !slices.Contains(target.parent.lineage(), domain) {
		domain = domain.parent
	}
	for s := leaf; s != domain; s = s.parent {
		exited = append(exited, s)
	}
	for s := target.firstLeaf(); s != domain; s = s.parent {
		entered = slices.Insert(entered, 0, s)
	}
	return exited, entered
}

// An interpreter runs a spec by walking its tree and its rows on every event.
type interpreter struct {
	*machine
	leaf      *state
	version   uint64
	data      driver.Fields // the active fields
	now       time.Duration
	deadlines map[*state]time.Duration
	features  tally
}

// start makes the machine, passing over the fields that leaf does not have.
func (in *interpreter) start(leaf *state, version uint64, data driver.Fields) (o driver.Observation) {
	in.leaf, in.version, in.data, in.deadlines = leaf, version, driver.Fields{}, map[*state]time.Duration{}
	for _, f := range fieldsOf(leaf.lineage()) {
		in.data[f.goName] = data[f.goName]
	}
	if in.brokenInvariant(in.data) != "" {
		in.features.add(invariantOnCreation)
		return driver.Observation{Verdict: driver.Verdict{Kind: driver.Invariant}}
	}
	for _, s := range leaf.lineage() {
		if s.timeout != nil && !leaf.final {
			in.startClock(s)
		}
	}
	o.Verdict.Kind = driver.Accepted
	in.describe(&o)
	return o
}

func (in *interpreter) fire(e *event, args driver.Fields) (o driver.Observation) {
	in.now += time.Second
	old := &env{data: in.data, args: args}
	defer func() {
		if p := recover(); p != nil {
			if err, ok := p.(runtime.Error); !ok || err.Error() != "runtime error: integer divide by zero" {
				panic(p)
			}
			o.Verdict = driver.Verdict{Kind: driver.Panicked}
		}
		o.Noted = old.noted
		in.features.add(feature(o.Verdict.Kind))
		in.describe(&o)
	}()

	rows := in.candidates(in.leaf, e)
	if len(rows) == 0 {
		return in.refuse(driver.Illegal, e, "")
	}
	winner, failed := choose(rows, func(g guard) bool { return g.eval(old).Bool })
	in.features.addChoice(in.leaf, rows, winner, failed)
	if winner.row == nil {
		return in.refuse(driver.Guard, e, reasonFor(failed))
	}
	return in.move(winner, e, old)
}

// choose returns the first row whose guards all hold, if there is one, and the
// guard that failed in each row before it.
func choose(rows []candidate, holds func(guard) bool) (winner candidate, failed []guard) {
	for _, c := range rows {
		i := slices.IndexFunc(c.guards, func(g guard) bool { return !holds(g) })
		if i < 0 {
			return c, failed
		}
		failed = append(failed, c.guards[i])
	}
	return candidate{}, failed
}

func reasonFor(failed []guard) string {
	for _, g := range failed {
		if g.reason != "" {
			return g.reason
		}
	}
	return failed[0].text
}

func (in *interpreter) refuse(kind string, e *event, reason string) driver.Observation {
	return driver.Observation{Verdict: driver.Verdict{
		Kind: kind, Machine: in.text, State: in.leaf.text, Event: e.text, Reason: reason,
		Allowed: mapped(in.allowed(), (*event).String),
	}}
}

func (in *interpreter) allowed() []*event {
	return filter(in.events, func(e *event) bool {
		return slices.ContainsFunc(in.candidates(in.leaf, e), func(c candidate) bool { return !c.ignore })
	})
}

func (in *interpreter) move(c candidate, e *event, old *env) driver.Observation {
	o := driver.Observation{Verdict: driver.Verdict{Kind: driver.Accepted}, Row: slices.Index(in.rows, c.row) + 1, Ignored: c.ignore}
	if c.ignore {
		return o
	}
	leaf := in.leaf
	var exited, entered []*state
	if c.to != nil {
		exited, entered = route(in.leaf, c.source, c.to)
		leaf = c.to.firstLeaf()
	}
	data := in.newData(c.row, e, old, exited, entered)
	if broken := in.brokenInvariant(data); broken != "" {
		return in.refuse(driver.Invariant, e, broken)
	}
	in.features.addMove(in.machine, c, e, old, exited, entered)

	left := in.leaf
	in.leaf, in.data = leaf, data
	in.version++
	o.Exited, o.Entered = mapped(exited, (*state).String), mapped(entered, (*state).String)
	o.Started, o.Stopped = in.moveClocks(left, e, exited, entered)
	return o
}

func (in *interpreter) newData(r *row, e *event, old *env, exited, entered []*state) driver.Fields {
	data := maps.Clone(old.data)
	for _, f := range fieldsOf(exited) {
		delete(data, f.goName)
	}
	for _, f := range fieldsOf(entered) {
		switch {
		case hasField(e.args, f):
			data[f.goName] = old.args[f.goName]
		case f.optional:
			data[f.goName] = driver.Value{}
		default:
			data[f.goName] = old.data[f.goName]
		}
	}
	for _, a := range r.set {
		data[a.field.goName] = a.value.eval(old)
	}
	return data
}

func (in *interpreter) brokenInvariant(data driver.Fields) string {
	for _, i := range in.invariants {
		if !i.eval(&env{data: data}).Bool {
			return i.name
		}
	}
	return ""
}
