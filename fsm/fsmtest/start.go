package fsmtest

import (
	"errors"
	"reflect"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/deep"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/values"
	"github.com/fsmkit/fsmkit/fsm/internal/codec"
	"github.com/fsmkit/fsmkit/fsm/internal/sentinel"
)

const (
	// mostCandidates limits the combinations of starting data that are tried
	// against the invariants, and mostStarts those that are then explored.
	mostCandidates = 4096
	mostStarts     = 64
	// searchTries limits each search for data that satisfies the invariants.
	searchTries = 60_000
)

// chooseData sets the domain of starting data.
func (r *run) chooseData() {
	t := r.dataType
	if r.start != nil {
		r.data = new(*r.start).Domain(t) // a copy, since runs may share the suite
		return
	}
	r.markOptional(t, r.fields)
	members := make([]*values.Domain, t.NumField())
	for i := range members {
		// A field cannot start as zero if its type refuses to save that.
		field := t.Field(i)
		unset := codec.IsUnset(reflect.Zero(field.Type))
		unusable := r.isOwn(i) && !deep.IsTransient(field) && values.Lossy(field.Type) == nil &&
			!values.Survives(reflect.Zero(field.Type)) && !unset
		if key := values.Key(t, i); unusable || slices.Contains(r.facts.Given, key) || r.builder.ByField[key] != nil {
			members[i] = r.builder.Member(t, i)
			if unset && r.builder.ByField[key] == nil && r.builder.ByType[field.Type] == nil {
				members[i].Edges = append(members[i].Edges, reflect.Zero(field.Type))
			}
		}
	}
	r.data = values.Struct(t, members, mostCandidates)
}

// isOwn reports whether the data's member i is the machine's, and not one state's.
func (r *run) isOwn(i int) bool { return i < r.own }

// brokenInvariant names the invariant for which a constructor has returned err, if any.
func brokenInvariant(err error) string {
	if broken, ok := errors.AsType[*sentinel.BrokenInvariantError](err); ok {
		return broken.Invariant
	}
	return ""
}

// A dataTester tries starting data against the invariants, which the constructor
// checks in order.
type dataTester struct {
	admits     func(reflect.Value) error
	invariants []string
	// closest is the error of the refused data that passed the most invariants,
	// and mostPassed is how many.
	closest    error
	mostPassed int
	// trying is the data of the call under way, for when an invariant panics.
	trying reflect.Value
}

// score returns how many invariants hold before one fails, and whether all do.
func (t *dataTester) score(v reflect.Value) (passed int, ok bool) {
	t.trying = v
	err := t.admits(v)
	t.trying = reflect.Value{}
	if err == nil {
		return len(t.invariants), true
	}
	passed = max(slices.Index(t.invariants, brokenInvariant(err)), 0)
	if t.closest == nil || passed > t.mostPassed {
		t.closest, t.mostPassed = err, passed
	}
	return passed, false
}

func (t *dataTester) rejects(v reflect.Value) bool {
	_, ok := t.score(v)
	return !ok
}

// search looks for valid data. It changes some fields at random, and keeps each
// change that passes at least as many invariants as the data did before.
func (t *dataTester) search(d *values.Domain) (reflect.Value, bool) {
	source := values.NewSource(0)
	best, most := d.Edges[0], -1
	for range searchTries {
		source.Nearby = best
		candidate := d.Vary(source, best)
		passed, ok := t.score(candidate)
		if ok {
			return candidate, true
		}
		if passed >= most {
			best, most = candidate, passed
		}
	}
	return best, false
}

// chooseStarts finds starting data that satisfies the invariants.
func (r *run) chooseStarts() *failure {
	tester := &dataTester{admits: r.admits, invariants: r.facts.Invariants}
	var valid []reflect.Value
	if v := protect(func() *violation { valid = r.validData(tester); return nil }); v != nil {
		if !tester.trying.IsValid() {
			r.problem("a generator panics: %s", v.detail)
			return nil
		}
		return &failure{violation: v, start: newInput(tester.trying), shortest: true}
	}
	if len(valid) == 0 {
		r.problem("found no starting data that satisfies the invariants; give some with Start (with the closest, %v)", tester.closest)
	}
	valid = values.Distinct(valid)
	if len(valid) > mostStarts || r.data.Partial {
		r.sampled = append(r.sampled, "the starting data")
	}
	for _, v := range sampleStarts(valid) {
		r.starts = append(r.starts, newInput(v))
	}
	return nil
}

func (r *run) validData(tester *dataTester) []reflect.Value {
	valid := slices.DeleteFunc(slices.Clone(r.data.Edges), tester.rejects)
	if len(valid) > 0 && !r.data.Partial {
		return valid
	}
	if len(valid) == 0 {
		found, ok := tester.search(r.data)
		if !ok && r.start == nil {
			found, ok = r.searchAllFields(tester)
		}
		if !ok {
			return nil
		}
		valid = append(slices.DeleteFunc(slices.Clone(r.data.Edges), tester.rejects), found)
	}
	// Few combinations may be valid, so find more by changing fields of those that are.
	source := values.NewSource(0)
	source.EdgesOnly = true
	for range mostCandidates {
		if v := r.data.Vary(source, values.Pick(source, valid)); !tester.rejects(v) {
			valid = append(valid, v)
		}
	}
	return valid
}

// searchAllFields is for invariants that rule out zero in a field that moves set.
// It searches with every field drawn, and then adds to the domain of starting
// data only those fields that cannot be zero.
func (r *run) searchAllFields(tester *dataTester) (reflect.Value, bool) {
	t, members := r.data.Type, slices.Clone(r.data.Members)
	for i := range members {
		if members[i] == nil && r.isOwn(i) {
			members[i] = r.builder.Member(t, i)
		}
	}
	found, ok := tester.search(values.Struct(t, members, 1))
	if !ok {
		return found, false
	}
	// One field may be free to be zero only once another is.
	for range members {
		for i, given := range r.data.Members {
			if zeroed := values.With(found, i, reflect.Zero(t.Field(i).Type)); given == nil && members[i] != nil && !tester.rejects(zeroed) {
				found, members[i] = zeroed, nil
			}
		}
	}
	r.data = values.Struct(t, members, mostCandidates)
	return found, true
}

// sampleStarts returns at most mostStarts of valid, in order: the first, which is
// the simplest, and others at random.
func sampleStarts(valid []reflect.Value) []reflect.Value {
	source := values.NewSource(0)
	for len(valid) > mostStarts {
		i := 1 + source.IntN(len(valid)-1)
		valid = slices.Delete(valid, i, i+1)
	}
	return valid
}
