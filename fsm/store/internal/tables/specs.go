package tables

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
)

// ErrUpgradeNeeded is sqlstore.ErrUpgradeNeeded.
var ErrUpgradeNeeded = errors.New("sqlstore: the entries need an Upgrade")

// A knownSpec is one that some process has opened the tables with.
type knownSpec struct {
	Spec        int64       `json:"spec"`
	Description description `json:"description"`
	// Upgraded means that at some time every entry was written under it.
	Upgraded bool `json:"upgraded,omitzero"`
}

// A description says which index rows a spec writes.
type description struct {
	Indexes []string `json:"indexes,omitzero"`
	// Omitted has those of the indexed fields that are left out of the JSON while zero.
	Omitted []string `json:"omitted,omitzero"`
	Regions []string `json:"regions,omitzero"`
	// Leaves has those of the regions that have no states inside them.
	Leaves []string `json:"leaves,omitzero"`
}

func describe(table *fsmimpl.Table) (d description) {
	for _, index := range table.Indexes {
		d.Indexes = append(d.Indexes, index.Name)
		if slices.ContainsFunc(table.Fields, func(f fsmimpl.Field) bool { return f.Name == index.Name && f.OmitZero }) {
			d.Omitted = append(d.Omitted, index.Name)
		}
	}
	for _, s := range table.AllStates() {
		state := table.States[s]
		if !table.States[state.Parent].Parallel {
			continue
		}
		d.Regions = append(d.Regions, state.Name)
		if table.IsLeaf(s) {
			d.Leaves = append(d.Leaves, state.Name)
		}
	}
	return d
}

// register makes this spec known before any entry is written under it.
func (t *Tables) register(ctx context.Context) error {
	entries, err := t.outside(ctx).numbers("findAnyEntry")
	if err != nil {
		return err
	}
	return t.changeSettings(ctx, func(s *settings) { t.addSpec(s, len(entries) == 0) })
}

func (t *Tables) addSpec(s *settings, upgraded bool) {
	if s.find(t.spec) == nil {
		s.Specs = append(s.Specs, knownSpec{Spec: t.spec, Description: describe(t.Def.Table), Upgraded: upgraded})
	}
}

// MarkUpgraded implements [backend.Database].
func (t *Tables) MarkUpgraded(ctx context.Context) error {
	return t.changeSettings(ctx, func(s *settings) {
		t.addSpec(s, true)
		s.find(t.spec).Upgraded = true
	})
}

// KnowsOneSpec implements [backend.Database].
func (t *Tables) KnowsOneSpec(ctx context.Context) (bool, error) {
	s, err := t.latestSettings(ctx)
	return err == nil && len(s.Specs) == 1 && s.Specs[0].Spec == t.spec, err
}

// unlike returns the specs whose index rows cannot stand for this one's, because they have other regions, or lack
// index if that is set. Zero is among them. upgraded is whether every entry has had one of the rest.
func (t *Tables) unlike(s *settings, index *fsmimpl.Index) (specs []int64, upgraded bool) {
	ours := describe(t.Def.Table)
	same := func(regions, theirs []string) bool {
		return len(theirs) == len(regions) && !slices.ContainsFunc(regions, func(region string) bool {
			return !slices.ContainsFunc(t.names.of[t.names.states[region][0]], func(name string) bool { return slices.Contains(theirs, name) })
		})
	}
	specs = []int64{0}
	for _, k := range s.Specs {
		theirs := k.Description
		if k.Spec == t.spec || same(ours.Regions, theirs.Regions) && same(ours.Leaves, theirs.Leaves) && (index == nil || t.sharesIndex(theirs, index)) {
			upgraded = upgraded || k.Upgraded
		} else {
			specs = append(specs, k.Spec)
		}
	}
	return specs, upgraded
}

// sharesIndex reports whether a spec indexed a field by the values that it loads with today.
// That is not so for a zero that it left out, if the field has since gained a backfill.
func (t *Tables) sharesIndex(theirs description, index *fsmimpl.Index) bool {
	isField := func(name string) bool { return name == index.Name || slices.Contains(index.Was, name) }
	if changed := t.Def.Changed; changed != nil && slices.ContainsFunc(theirs.Omitted, isField) {
		return !slices.ContainsFunc(changed.Changes().States[0].Backfills, func(b fsmimpl.Backfill) bool { return b.Field == index.Name })
	}
	return slices.ContainsFunc(theirs.Indexes, isField)
}

// unindexedSpecs is unlike for a query. The entries of those specs have to be read one by
// one, so it fails if they may be all that there were before the index.
func (t *Tables) unindexedSpecs(ctx context.Context, index *fsmimpl.Index) ([]int64, error) {
	s, err := t.latestSettings(ctx)
	if err != nil {
		return nil, err
	}
	specs, upgraded := t.unlike(s, index)
	if upgraded {
		return specs, nil
	}
	others := []int64{0}
	for _, k := range s.Specs {
		if k.Spec != t.spec {
			others = append(others, k.Spec)
		}
	}
	allAreOurs := true
	for _, spec := range others {
		found, err := t.outside(ctx).numbers("findUnderSpec", spec)
		switch {
		case err != nil:
			return nil, err
		case len(found) > 0 && slices.Contains(specs, spec):
			return nil, t.upgradeNeeded(index)
		}
		allAreOurs = allAreOurs && len(found) == 0
	}
	if allAreOurs { // they have all moved or gone since, so later queries need not look
		err = t.MarkUpgraded(ctx)
	}
	return specs, err
}

func (t *Tables) upgradeNeeded(index *fsmimpl.Index) error {
	what := "the states inside regions"
	if index != nil {
		what = "the field " + index.Name
	}
	return fmt.Errorf("%w: table %s has entries from before there was an index on %s; call the store's Upgrade method", ErrUpgradeNeeded, t.Table, what)
}

// termsOf returns those that a value of an indexed field may be stored under.
func termsOf(index *fsmimpl.Index, value string) (terms []int64) {
	for _, field := range slices.Concat([]string{index.Name}, index.Was) {
		terms = append(terms, backend.Hash(field, value))
		for former, today := range index.Former {
			if today == value {
				terms = append(terms, backend.Hash(field, former))
			}
		}
	}
	return terms
}
