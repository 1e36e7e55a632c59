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
		// A type may have no use for its zero, and say so by refusing to save it.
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

// isOwn reports whether every state has the data's member i.
func (r *run) isOwn(i int) bool { return i < len(r.states[0].Fields) }

// A sieve tries starting data against the invariants.
type sieve struct {
	construct  func(reflect.Value) (machine, error)
	invariants []string
	// refusal is the error of the data that came closest, which passed some.
	refusal error
	passed  int
	// trying is the data of the call under way, for when an invariant panics.
	trying reflect.Value
}

// score returns how many invariants hold before one fails, and whether all do.
func (s *sieve) score(v reflect.Value) (passed int, ok bool) {
	s.trying = v
	_, err := s.construct(v)
	s.trying = reflect.Value{}
	if err == nil {
		return len(s.invariants), true
	}
	passed = -1
	if broken, ok := errors.AsType[*sentinel.BrokenInvariant](err); ok {
		passed = slices.Index(s.invariants, broken.Invariant)
	}
	if s.refusal == nil || passed > s.passed {
		s.refusal, s.passed = err, passed
	}
	return passed, false
}

func (s *sieve) rejects(v reflect.Value) bool {
	_, ok := s.score(v)
	return !ok
}

// search climbs from one invariant to the next: with edges, which are likeliest
// to meet an equality, and then with any values.
func (s *sieve) search(d *values.Domain) (reflect.Value, bool) {
	source := values.NewSource(0)
	best, most := d.Edges[0], -1
	for try := range searchTries {
		source.EdgesOnly, source.Nearby = try < searchTries/3, best
		candidate := d.Vary(source, best)
		passed, ok := s.score(candidate)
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
func (r *run) chooseStarts() *fault {
	s := &sieve{construct: r.construct, invariants: r.facts.Invariants}
	var valid []reflect.Value
	if v := protect(func() *violation { valid = r.validData(s); return nil }); v != nil {
		if !s.trying.IsValid() {
			r.problem("a generator panics: %s", v.detail)
			return nil
		}
		return &fault{violation: v, start: newInput(s.trying), shortest: true}
	}
	if len(valid) == 0 {
		r.problem("found no starting data that satisfies the invariants; give some with Start (with the closest, %v)", s.refusal)
	}
	valid, partial := spread(valid)
	if partial || r.data.Partial {
		r.sampled = append(r.sampled, "the starting data")
	}
	for _, v := range valid {
		r.starts = append(r.starts, newInput(v))
	}
	return nil
}

func (r *run) validData(s *sieve) []reflect.Value {
	valid := slices.DeleteFunc(slices.Clone(r.data.Edges), s.rejects)
	if len(valid) > 0 && !r.data.Partial {
		return valid
	}
	if len(valid) == 0 {
		found, ok := s.search(r.data)
		if !ok && r.start == nil {
			found, ok = r.searchAllFields(s)
		}
		if !ok {
			return nil
		}
		valid = append(slices.DeleteFunc(slices.Clone(r.data.Edges), s.rejects), found)
	}
	// Where few combinations are valid, their neighbours are the best bet.
	source := values.NewSource(0)
	source.EdgesOnly = true
	for range mostCandidates {
		if v := r.data.Vary(source, values.Pick(source, valid)); !s.rejects(v) {
			valid = append(valid, v)
		}
	}
	return valid
}

// searchAllFields also draws the fields that moves set, and from then on those
// of them that the invariants do not allow to be zero.
func (r *run) searchAllFields(s *sieve) (reflect.Value, bool) {
	t, members := r.data.Type, slices.Clone(r.data.Members)
	for i := range members {
		if members[i] == nil && r.isOwn(i) {
			members[i] = r.builder.Member(t, i)
		}
	}
	found, ok := s.search(values.Struct(t, members, 1))
	if !ok {
		return found, false
	}
	// One field may be free to be zero only once another is.
	for range members {
		for i, given := range r.data.Members {
			if zeroed := values.With(found, i, reflect.Zero(t.Field(i).Type)); given == nil && members[i] != nil && !s.rejects(zeroed) {
				found, members[i] = zeroed, nil
			}
		}
	}
	r.data = values.Struct(t, members, mostCandidates)
	return found, true
}

// spread keeps, in order, the data in which some field has a value that no
// earlier one has, and a sample of the rest up to mostStarts. It also reports
// whether it left any out.
func spread(valid []reflect.Value) (kept []reflect.Value, partial bool) {
	var fields novelty
	var novel, others []int
	seen := map[uint64]bool{}
	for i, v := range valid {
		hash, _ := deep.Hash(v)
		switch {
		case seen[hash]:
		case fields.adds(v):
			novel = append(novel, i)
		default:
			others = append(others, i)
		}
		seen[hash] = true
	}
	values.NewSource(0).Shuffle(len(others), reflect.Swapper(others))
	chosen := slices.Concat(novel, others)
	chosen = chosen[:min(len(chosen), max(len(novel), mostStarts))]
	slices.Sort(chosen)
	for _, i := range chosen {
		kept = append(kept, valid[i])
	}
	return kept, len(kept) < len(novel)+len(others)
}
