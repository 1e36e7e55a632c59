// Package visits tests clocks, work and edits of a spec together. It draws specs, plays random
// scripts on a store of each on fake time, and holds all that happens to a small model.
//
// The model shares no code with the compiler or the stores. Only process.go has their types.
package visits

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// These are states of every spec. open has the regions, and resume is its deep history.
const (
	open   = "open"
	held   = "held"
	done   = "done"
	resume = "resume"
)

// A Spec is one version of a drawn spec. Its states and events go by their first names in every
// version, and only its YAML has their later ones.
type Spec struct {
	regions []string
	leaves  map[string][]string
	// timeouts and work are by state.
	timeouts map[string][]timeout
	work     map[string]bool
	// rows has each row's target, which is empty for one that stays.
	rows map[row]string
	// renamed has the states and events with a later name, and saysWas whether the spec gives their first.
	renamed map[string]bool
	saysWas bool
}

type row struct{ from, event string }

// A timeout with no duration is for the date in the field due.
type timeout struct {
	event string
	after time.Duration
}

// Draw returns the three versions of a spec: the first, an edit of it, and that without its "was".
func Draw(number int) [3]*Spec {
	r := rand.New(rand.NewPCG(uint64(number), 1))
	s := &Spec{leaves: map[string][]string{}, timeouts: map[string][]timeout{}, work: map[string]bool{}}
	s.rows = map[row]string{{open, "hold"}: held, {held, "release"}: resume, {held, "restart"}: open, {held, "finish"}: done}
	for _, region := range []string{"a", "b", "c"}[:2+r.IntN(2)] {
		s.regions = append(s.regions, region)
		n := 2 + r.IntN(2)
		for i := range n {
			s.leaves[region] = append(s.leaves[region], fmt.Sprint(region, i))
			s.rows[row{fmt.Sprint(region, i), "next_" + region}] = fmt.Sprint(region, (i+1)%n)
		}
	}
	for _, state := range s.states() {
		for i := range r.IntN(3) {
			s.addTimeout(r, state, fmt.Sprint("clock", i, "_", state))
		}
		if r.IntN(3) == 0 {
			s.addWork(r, state)
		}
	}
	edited := s.edit(r)
	last := *edited
	last.saysWas = false
	return [3]*Spec{s, edited, &last}
}

// states returns all but the final one.
func (s *Spec) states() []string {
	states := []string{open, held}
	for _, region := range s.regions {
		states = append(append(states, region), s.leaves[region]...)
	}
	return states
}

// regionOf returns nothing for a state that is not a leaf of open.
func regionOf(state string) string {
	if len(state) == 2 {
		return state[:1]
	}
	return ""
}

func (s *Spec) drawTarget(r *rand.Rand, from string) string {
	siblings := s.leaves[regionOf(from)]
	switch n := r.IntN(10); {
	case n < 4:
		return ""
	case from == held:
		return []string{resume, open}[n%2]
	case n == 4:
		return held
	case siblings == nil:
		return ""
	default:
		return siblings[r.IntN(len(siblings))]
	}
}

func drawDuration(r *rand.Rand) time.Duration { return time.Duration(5+r.IntN(40)) * time.Second }

func (s *Spec) addTimeout(r *rand.Rand, state, event string) {
	t, target := timeout{event, drawDuration(r)}, s.drawTarget(r, state)
	if state != open && state != held && r.IntN(2) == 0 {
		t.after, target = 0, "" // dates that led to each other would never end
	}
	s.timeouts[state] = append(slices.Clip(s.timeouts[state]), t)
	s.rows[row{state, event}] = target
}

func (s *Spec) addWork(r *rand.Rand, state string) {
	s.work[state] = true
	s.rows[row{state, "worked_" + state}] = s.drawTarget(r, state)
	s.rows[row{state, "failed_" + state}] = s.drawTarget(r, state)
}

func (s *Spec) edit(r *rand.Rand) *Spec {
	e := *s
	e.timeouts, e.work, e.rows = maps.Clone(s.timeouts), maps.Clone(s.work), maps.Clone(s.rows)
	e.renamed, e.saysWas = map[string]bool{}, true
	for _, state := range s.states() {
		e.renamed[state] = r.IntN(2) == 0
		e.timeouts[state] = nil
		for _, t := range slices.Backward(s.timeouts[state]) {
			switch r.IntN(4) {
			case 0:
				delete(e.rows, row{state, t.event})
				e.addTimeout(r, state, "other_"+t.event)
				continue
			case 1:
				t.after = min(t.after, drawDuration(r))
			case 2:
				e.renamed[t.event] = true
			}
			e.timeouts[state] = append(e.timeouts[state], t)
		}
		if r.IntN(4) == 0 {
			e.addTimeout(r, state, "added_"+state)
		}
		if s.work[state] {
			e.renamed["worked_"+state] = r.IntN(2) == 0
		} else if r.IntN(4) == 0 {
			e.addWork(r, state)
		}
	}
	return &e
}

const laterSuffix = "_later"

// name returns that of a state or an event in this version, and firstName undoes it.
func (s *Spec) name(first string) string {
	if s.renamed[first] {
		return first + laterSuffix
	}
	return first
}

func firstName(name string) string { return strings.TrimSuffix(name, laterSuffix) }

// YAML returns the spec's text.
func (s *Spec) YAML() []byte {
	var b strings.Builder
	fmt.Fprintf(&b, "machine: drawn\nimports: [time]\ndata: {due: time.Time, stays: int}\ninitial: %s\nstates:\n", s.name(open))
	state := func(depth int, state string, keys ...string) {
		indent := strings.Repeat("    ", depth)
		var timeouts []string
		for _, t := range s.timeouts[state] {
			when := "at: data.due"
			if t.after != 0 {
				when = fmt.Sprint("after: ", t.after)
			}
			timeouts = append(timeouts, fmt.Sprintf("{%s, event: %s}", when, s.name(t.event)))
		}
		if timeouts != nil {
			keys = slices.Insert(keys, 0, "timeout: ["+strings.Join(timeouts, ", ")+"]")
		}
		fmt.Fprintf(&b, "%s  %s:\n", indent, s.name(state))
		for _, key := range append(s.was(state), keys...) {
			fmt.Fprintf(&b, "%s    %s\n", indent, key)
		}
	}
	state(0, open, "parallel: true", "states:")
	for _, region := range s.regions {
		state(1, region, "initial: "+s.name(s.leaves[region][0]), "states:")
		for _, leaf := range s.leaves[region] {
			state(2, leaf)
		}
	}
	state(1, resume, "history: deep")
	state(0, held)
	state(0, done, "final: true")

	rows := slices.SortedFunc(maps.Keys(s.rows), func(a, b row) int { return strings.Compare(a.event+a.from, b.event+b.from) })
	b.WriteString("events:\n  move_date: {args: {due: time.Time}}\n")
	for _, r := range slices.CompactFunc(slices.Clone(rows), func(a, b row) bool { return a.event == b.event }) {
		keys := s.was(r.event)
		if strings.HasPrefix(r.event, "worked_") || strings.HasPrefix(r.event, "failed_") {
			keys = append(keys, "args: {job: string}")
		}
		fmt.Fprintf(&b, "  %s: {%s}\n", s.name(r.event), strings.Join(keys, ", "))
	}
	b.WriteString("transitions:\n  - {from: any, event: move_date, set: {due: event.due}}\n")
	for _, r := range rows {
		effect := "set: {stays: data.stays + 1}"
		if s.rows[r] != "" {
			effect = "to: " + s.name(s.rows[r])
		}
		fmt.Fprintf(&b, "  - {from: %s, event: %s, %s}\n", s.name(r.from), s.name(r.event), effect)
	}
	return []byte(b.String())
}

func (s *Spec) was(first string) []string {
	if s.renamed[first] && s.saysWas {
		return []string{"was: [" + first + "]"}
	}
	return nil
}
