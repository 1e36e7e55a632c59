package sqlstore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
)

// ErrUpgradeNeeded means that a query needs an index which some of the stored entries
// were written without. [Store.Upgrade] builds it.
var ErrUpgradeNeeded = errors.New("sqlstore: the entries need an Upgrade")

// A description says which index rows a spec writes. Its JSON form is stored.
type description struct {
	Indexes []string `json:"indexes,omitzero"`
	// Omitted has those of the indexed fields that are left out of the JSON while zero.
	Omitted []string `json:"omitted,omitzero"`
	Regions []string `json:"regions,omitzero"`
	// Leaves has those of the regions that have no states inside them.
	Leaves []string `json:"leaves,omitzero"`
}

// A knownSpec is one that some process has opened the tables with.
type knownSpec struct {
	description
	spec int64
	// upgraded means that at some time every entry was written under it.
	upgraded bool
}

// A specCache keeps the known specs for a poll interval.
type specCache struct {
	mu    sync.Mutex
	specs []knownSpec
	until time.Time
}

func (s *Store[M, S, E]) describe() (d description) {
	table := s.engine.Def.Table()
	for _, index := range table.Indexes {
		d.Indexes = append(d.Indexes, index.Name)
		if slices.ContainsFunc(table.Fields, func(f fsmimpl.Field) bool { return f.Name == index.Name && f.OmitZero }) {
			d.Omitted = append(d.Omitted, index.Name)
		}
	}
	for _, region := range table.AllStates() {
		if state := table.States[region]; table.States[state.Parent].Parallel {
			if d.Regions = append(d.Regions, state.Name); table.IsLeaf(region) {
				d.Leaves = append(d.Leaves, state.Name)
			}
		}
	}
	return d
}

// register makes this spec known before any entry is written under it.
func (s *Store[M, S, E]) register(ctx context.Context) error {
	specs, err := s.knownSpecs(ctx, true)
	if err != nil || slices.ContainsFunc(specs, func(k knownSpec) bool { return k.spec == s.engine.Spec }) {
		return err
	}
	text, _ := json.Marshal(s.describe()) // it holds only strings
	return s.writeSpec(ctx, insertSpec, s.engine.Spec, string(text))
}

// writeSpec changes the table of specs. A connection that may not, writes no entry either.
func (s *Store[M, S, E]) writeSpec(ctx context.Context, st statement, args ...any) error {
	err := s.db.transact(ctx, &session{kind: alone}, false, func(ctx context.Context, c *session) error {
		c.wrote = true
		return c.exec(ctx, st, args...)
	})
	s.specs.mu.Lock()
	defer s.specs.mu.Unlock()
	if s.specs.until = (time.Time{}); err != nil && s.db.readOnly(err) {
		return nil
	}
	return err
}

func (s *Store[M, S, E]) knownSpecs(ctx context.Context, fresh bool) (specs []knownSpec, err error) {
	s.specs.mu.Lock()
	specs, until := s.specs.specs, s.specs.until
	s.specs.mu.Unlock()
	if !fresh && time.Now().Before(until) {
		return specs, nil
	}
	specs = nil
	err = s.db.query(ctx, readSpecs, func(scan scanner) error {
		var k knownSpec
		var text []byte
		if err := scan(&k.spec, &text, &k.upgraded); err != nil {
			return err
		}
		err := json.Unmarshal(text, &k.description)
		specs = append(specs, k)
		return err
	})
	if err == nil {
		s.specs.mu.Lock()
		defer s.specs.mu.Unlock()
		s.specs.specs, s.specs.until = specs, time.Now().Add(s.poll)
	}
	return specs, err
}

// alike returns the specs whose index rows can stand for this one's: they have the same
// regions, and index too if that is set. upgraded is whether any of them is.
func (s *Store[M, S, E]) alike(known []knownSpec, index *fsmimpl.Index) (specs []int64, upgraded bool) {
	ours := s.describe()
	same := func(regions, theirs []string) bool {
		return len(theirs) == len(regions) && !slices.ContainsFunc(regions, func(region string) bool {
			return !slices.ContainsFunc(s.names.of[s.names.states[region][0]], func(name string) bool { return slices.Contains(theirs, name) })
		})
	}
	for _, k := range known {
		sameRegions := same(ours.Regions, k.Regions) && same(ours.Leaves, k.Leaves)
		if sameRegions && (index == nil || s.sharesIndex(k.description, index)) {
			specs, upgraded = append(specs, k.spec), upgraded || k.upgraded
		}
	}
	return specs, upgraded
}

// sharesIndex reports whether a spec indexed a field by the values that it loads with today.
// That is not so for a zero that it left out, if the field has since gained a backfill.
func (s *Store[M, S, E]) sharesIndex(theirs description, index *fsmimpl.Index) bool {
	isField := func(name string) bool { return name == index.Name || slices.Contains(index.Was, name) }
	if changed := s.engine.Def.Table().Changed; changed != nil && slices.ContainsFunc(theirs.Omitted, isField) {
		return !slices.ContainsFunc(changed.Changes().States[0].Backfills, func(b fsmimpl.Backfill) bool { return b.Field == index.Name })
	}
	return slices.ContainsFunc(theirs.Indexes, isField)
}

// indexedSpecs is alike for a query. The entries of other specs have to be read one by
// one, so it fails if those may be all that there were before the index.
func (s *Store[M, S, E]) indexedSpecs(ctx context.Context, index *fsmimpl.Index) (specs []int64, err error) {
	for _, fresh := range []bool{false, true} {
		known, err := s.knownSpecs(ctx, fresh)
		var upgraded bool
		if specs, upgraded = s.alike(known, index); err != nil || upgraded {
			return specs, err
		}
	}
	var other int64
	if err := s.db.query(ctx, findOtherSpec, into(&other), jsonText(specs)); err != nil {
		return nil, err
	}
	if other == 0 { // they have all moved or gone since
		return specs, s.markIfAllAreOurs(ctx)
	}
	what := "the states inside regions"
	if index != nil {
		what = "the field " + index.Name
	}
	return nil, fmt.Errorf("%w: table %s has entries from before there was an index on %s; call the store's Upgrade method", ErrUpgradeNeeded, s.db.table, what)
}

// markIfAllAreOurs spares later queries from looking for the entries of other specs.
func (s *Store[M, S, E]) markIfAllAreOurs(ctx context.Context) error {
	var other int64
	if err := s.db.query(ctx, findOtherSpec, into(&other), jsonText([]int64{s.engine.Spec})); err != nil || other != 0 {
		return err
	}
	return s.writeSpec(ctx, markUpgraded, s.engine.Spec)
}

// An indexRow finds an entry by a term and one of its active leaves. The term stands for
// a field and its value, or is zero for the leaf alone.
type indexRow struct {
	term  int64
	state string
}

func (s *Store[M, S, E]) indexRows(m M) (rows []indexRow) {
	g := s.engine
	if !g.Regions && !g.Indexed {
		return nil
	}
	var terms []int64
	if g.Regions {
		terms = append(terms, 0)
	}
	for _, match := range g.Def.Matches(m) {
		_, field, value := fsmimpl.MatchParts(match)
		terms = append(terms, engine.Hash(field, value))
	}
	for _, leaf := range g.Def.Active(m) {
		for _, term := range terms {
			rows = append(rows, indexRow{term, leaf.String()})
		}
	}
	return rows
}

// termsOf returns those that a value of an indexed field may be stored under.
func termsOf(index *fsmimpl.Index, value string) (terms []int64) {
	for _, field := range slices.Concat([]string{index.Name}, index.Was) {
		terms = append(terms, engine.Hash(field, value))
		for former, today := range index.Former {
			if today == value {
				terms = append(terms, engine.Hash(field, former))
			}
		}
	}
	return terms
}
