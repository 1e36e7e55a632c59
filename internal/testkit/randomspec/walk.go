package randomspec

import (
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/fsmkit/fsmkit/internal/testkit/driver"
)

// A Walk is a script, and what the interpreter says will come of it.
type Walk struct {
	Script driver.Script
	// Want has an observation for the making of the machine, and one for each call.
	Want     []driver.Observation
	features Tally
	// BrokenClaims lists those of the spec's claims that the walk shows to be false.
	BrokenClaims []string
}

// drawWalk draws a walk from a new machine or, unless it has only [Structure], perhaps a
// restored one. It leaves out each event that would show one of the features to avoid.
func (m *Machine) drawWalk(t *rapid.T, avoid []Feature) Walk {
	w := Walk{features: Tally{}}
	in := &interpreter{Machine: m, features: w.features}
	w.Script = driver.Script{Machine: m.goName, Data: drawFields(t, fieldsOf(append(m.states(), m.root)))}
	var restored []*state
	if m.keys != Structure && rapid.IntRange(0, 2).Draw(t, "restored") > 0 {
		restored = drawActive(t, m.root)
		v := value{active: restored}
		w.Script.State, w.Script.Version = v.stateOf(m.root).goName, rapid.Uint64Range(0, 1<<62).Draw(t, "version")
		for _, region := range filter(restored, (*state).hasChoice) {
			w.Script.Data[region.goName] = driver.Value{Text: v.stateOf(region).goName}
		}
	}
	w.Want = []driver.Observation{in.start(restored, w.Script.Version, w.Script.Data)}
	if w.Want[0].Verdict.Kind != driver.Accepted {
		return w
	}
	for range rapid.SampledFrom([]int{2, 4, 6, 8, 12, 20}).Draw(t, "calls") {
		trial := *in
		trial.features = Tally{}
		calls, want := trial.drawCalls(t)
		if !trial.features.hasAny(avoid...) {
			*in = trial
			w.features.merge(trial.features)
			w.Script.Calls, w.Want = append(w.Script.Calls, calls...), append(w.Want, want...)
		}
		if trial.features.hasAny(driver.Unsettled) { // slow, and likely to happen again
			break
		}
	}
	if in.features = w.features; restored == nil {
		w.BrokenClaims = in.brokenClaims()
	}
	return w
}

// drawCalls makes one call, or now and then enough to fill the queue.
func (in *interpreter) drawCalls(t *rapid.T) (calls []driver.Call, want []driver.Observation) {
	in.now += time.Second
	// rapid favours the ends of a range, so the rare calls are in its middle.
	roll := rapid.IntRange(0, 15).Draw(t, "call")
	if due := in.due(); due != nil && roll%3 == 1 {
		return []driver.Call{{Timeout: true}}, []driver.Observation{in.fireTimeout(due)}
	}
	if roll == 5 || roll == 6 {
		return []driver.Call{{Reload: true}}, []driver.Observation{in.reload()}
	}
	// Those that are allowed are listed twice, so that the machine gets around.
	e := rapid.SampledFrom(append(in.allowed(), in.events...)).Draw(t, "event")
	args := drawFields(t, e.args)
	for {
		o := in.fire(occurrence{e, args})
		calls, want = append(calls, driver.Call{Event: e.goName, Args: args}), append(want, o)
		if !o.Deferred || roll != 11 || in.now > 4*time.Second && len(calls) == 1 || len(calls) > mostHeld {
			return calls, want
		}
		in.now += time.Second
	}
}

// drawActive draws states below s that can be active together, in file order.
func drawActive(t *rapid.T, s *state) (active []*state) {
	children := s.children
	if s.isCompound() {
		leaf := rapid.SampledFrom(s.leaves()).Draw(t, "state")
		children = filter(children, func(child *state) bool { return child.holds(leaf) })
	}
	for _, child := range children {
		active = slices.Concat(active, []*state{child}, drawActive(t, child))
	}
	return active
}

// The values are small, like the constants that the specs compare them with.
var values = map[kind]*rapid.Generator[driver.Value]{
	kindInt:    rapid.Map(rapid.IntRange(-1, 5), func(n int) driver.Value { return driver.Value{Int: n} }),
	kindTime:   rapid.Map(rapid.IntRange(-1, 9), func(n int) driver.Value { return driver.Value{Int: n} }),
	kindString: rapid.Map(rapid.SampledFrom(texts), func(s string) driver.Value { return driver.Value{Text: s} }),
	kindBool:   rapid.Map(rapid.Bool(), func(b bool) driver.Value { return driver.Value{Bool: b} }),
	kindList:   rapid.Map(rapid.SliceOfN(rapid.IntRange(1, 3), 0, 3), func(l []int) driver.Value { return driver.Value{List: l} }),
	kindEnum:   rapid.Map(sizeTexts, func(s string) driver.Value { return driver.Value{Text: s} }),
	kindStruct: rapid.Custom(func(t *rapid.T) driver.Value {
		return driver.Value{Int: rapid.IntRange(0, 3).Draw(t, "count"), Text: sizeTexts.Draw(t, "size")}
	}),
}

var sizeTexts = rapid.SampledFrom(append(mapped(sizes, name.String), ""))

func drawFields(t *rapid.T, fields []field) driver.Fields {
	drawn := driver.Fields{}
	for _, f := range fields {
		if _, ok := drawn[f.goName]; !ok {
			drawn[f.goName] = values[f.kind].Draw(t, f.text)
		}
	}
	return drawn
}
