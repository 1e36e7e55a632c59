package fsmtest

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/values"
)

// triesPerChange is how many earlier forms are loaded for each backfill and split.
const triesPerChange = 200

// The properties of loading, as failures name them.
const (
	earlierFormsLoad = `property "what an earlier spec stored loads"`
	loadingRepeats   = `property "loading gives the same each time"`
)

// A change is a backfill or a split. It is tested by undoing it in today's JSON, and loading that.
type change struct {
	name string
	// samples returns the JSON of today's values that it applies to.
	samples func() []sample
	undo    func(*earlierForm)
	loader
	// states has those that it chooses from, if it does.
	states []uint16
}

// A loader loads machines, one of the events, or one of the struct types.
type loader struct {
	// call is the Go that does so, with a verb for the JSON.
	call string
	// load returns what the value is then saved as. m is set only for a machine.
	load func(stored []byte) (saved []byte, m machine, err error)
}

// loadEarlierForms tests each change, up to the first that fails.
func (r *run) loadEarlierForms() {
	for _, c := range r.changes {
		if v := r.tryChange(c); v != nil {
			r.problem("%s fails for %s: %s\nto see it:\n  %s", v.property, c.name, v.detail, v.shownBy)
			return
		}
	}
}

// tryChange fails for refusals only if there is nothing else, since the spec does not
// say which values an earlier one allowed.
func (r *run) tryChange(c change) *violation {
	samples, source := c.samples(), values.NewSource(0)
	if len(samples) == 0 {
		r.logf("%s was never tried, since nothing that it applies to was saved", c.name)
		return nil
	}
	var refusal *violation
	loads, chosen := 0, map[uint16]bool{}
	for try := range triesPerChange {
		// The simplest come first, so that a failure is easy to read.
		from := samples[try%len(samples)]
		source.EdgesOnly = try < triesPerChange/2
		if !source.EdgesOnly {
			from = values.Pick(source, samples)
		}
		form := r.newEarlierForm(from, source)
		c.undo(form)
		m, v := c.check(form.json())
		switch {
		case v == nil:
			loads++
			for _, state := range c.states {
				chosen[state] = chosen[state] || r.earlier.in(m, state)
			}
		case v.property != earlierFormsLoad:
			return v
		case refusal == nil:
			refusal = v
		}
	}
	if loads == 0 {
		return refusal
	}
	r.logf("%s loaded %d of %d earlier forms", c.name, loads, triesPerChange)
	if refusal != nil {
		r.logf("an earlier form is refused: %s\n  %s", refusal.detail, refusal.shownBy)
	}
	for _, state := range c.states {
		if !chosen[state] {
			r.logf("%s never chose %s", c.name, r.states[state].Name)
		}
	}
	return nil
}

// check loads an earlier form twice, and then what that is saved as.
func (l loader) check(stored []byte) (m machine, v *violation) {
	literal := strconv.Quote(string(stored))
	if strconv.CanBackquote(string(stored)) {
		literal = "`" + string(stored) + "`"
	}
	v = protect(func() *violation {
		saved, loaded, err := l.load(stored)
		m = loaded
		if err != nil {
			return violated(earlierFormsLoad, "%v", err)
		}
		if again, _, _ := l.load(stored); !bytes.Equal(saved, again) {
			return violated(loadingRepeats, "it gives %s, and then %s; an expression must depend on nothing but what was stored", saved, again)
		}
		if _, _, err := l.load(saved); err != nil {
			return violated(jsonRoundTrips, "it is saved as %s, which cannot be loaded: %v", saved, err)
		}
		return nil
	})
	return m, v.calling(fmt.Sprintf(l.call, literal))
}
