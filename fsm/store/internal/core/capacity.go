package core

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/batch"
)

// maxRemovedRecords bounds the history that one transaction removes, unless a single
// entry that has not expired has more.
const maxRemovedRecords = 10_000

// A capacity is the limits of a policy on the store and on a namespace.
type capacity struct{ store, namespace int }

var unlimited = capacity{math.MaxInt, math.MaxInt}

func (c *Creation) capacity() capacity {
	return capacity{c.Policy.Capacity, c.Policy.NamespaceCapacity}
}

func (c capacity) of(scope backend.Scope) int {
	if scope.All {
		return c.store
	}
	return c.namespace
}

func (c capacity) full(scope backend.Scope) error {
	kind := backend.ErrFull
	if !scope.All {
		kind = fmt.Errorf("%w: namespace %q", kind, scope.Namespace)
	}
	return fmt.Errorf("%w: the capacity is %d, and the entries are live or may not be evicted", kind, c.of(scope))
}

// errOverCapacity means that a scope was over its capacity even before a creation, as
// when that has been lowered. Mending that is more than one transaction should do.
var errOverCapacity = errors.New("store: over capacity")

// An excess is how many entries too many a scope holds.
type excess struct {
	scope backend.Scope
	count int
}

// findExcess returns that of the first scope that has one.
func (t *transaction) findExcess(scopes []backend.Scope, limits capacity) (excess, error) {
	sizes, err := t.tx.Sizes(scopes)
	for i, size := range sizes {
		if limit := limits.of(scopes[i]); size > limit {
			return excess{scopes[i], size - limit}, err
		}
	}
	return excess{}, err
}

// makeRoom removes entries until those that have been added fit. The store comes last, because what
// goes from a namespace makes room there too.
func (t *transaction) makeRoom(added []*newEntry, limits capacity) error {
	var scopes []backend.Scope
	var spared []int64
	for _, n := range added {
		if scope := (backend.Scope{Namespace: n.op.key.Namespace}); limits.namespace != math.MaxInt && !slices.Contains(scopes, scope) {
			scopes = append(scopes, scope)
		}
		if n.edit.Finished != backend.Never {
			spared = append(spared, n.edit.Seq)
		}
	}
	scopes = append(scopes, backend.Scope{All: true})
	for {
		over, err := t.findExcess(scopes, limits)
		if err != nil || over.count == 0 {
			return err
		}
		if over.count > len(added) {
			return errOverCapacity
		}
		if fits, err := t.evict(over.scope, limits, spared, over.count); err != nil || fits && over.scope.All {
			return err
		}
	}
}

// evict removes up to most entries from a scope that is over its capacity, and reports whether
// it then fits. It fails if too few may go.
func (t *transaction) evict(scope backend.Scope, limits capacity, spared []int64, most int) (fits bool, err error) {
	seqs, err := t.tx.Removable(scope, t.now, true, most+len(spared))
	if err != nil {
		return false, err
	}
	seqs = slices.DeleteFunc(seqs, func(seq int64) bool { return slices.Contains(spared, seq) })
	locked, err := t.tx.LockNumbered(seqs[:min(len(seqs), most)])
	if err != nil {
		return false, err
	}
	victims := slices.DeleteFunc(slices.Clone(locked), func(e *backend.Entry) bool { return e.Finished == backend.Never })
	slices.SortFunc(victims, func(a, b *backend.Entry) int { return slices.Index(seqs, a.Seq) - slices.Index(seqs, b.Seq) })
	// The sweeper or a Delete may have made room meanwhile, so the excess is counted again.
	over, err := t.findExcess([]backend.Scope{scope}, limits)
	wanted := min(over.count, most)
	switch {
	case err != nil:
		return false, err
	case len(seqs) < wanted:
		return false, limits.full(scope)
	case len(victims) < wanted:
		return false, backend.ErrLocked
	}
	victims = victims[:wanted]
	if t.mode.Endless && !t.mode.Shared { // it is one of the series that shrink makes
		victims = withinBudget(victims)
	}
	return len(victims) == over.count, t.remove(victims)
}

// remove removes locked entries that nobody has asked for. A function's refusal fails the transaction.
func (t *transaction) remove(entries []*backend.Entry) error {
	seqs := make([]int64, len(entries))
	for i, entry := range entries {
		op, edit := &operation{action: sweeping}, &backend.Edit{Before: entry, Entry: *entry}
		switch err := t.acceptRemoval(op, edit); {
		case op.verdict != nil:
			return fmt.Errorf("store: removing %v: %w", entry.Key, op.verdict)
		case err == errNeedsOwn: //nolint:errorlint // it is never wrapped
			return backend.ErrLocked
		case err != nil:
			return err
		}
		seqs[i], t.edits = entry.Seq, append(t.edits, edit)
	}
	if len(seqs) == 0 {
		return nil
	}
	return t.tx.Remove(seqs)
}

// shrink brings the store and a creation's namespace down to their capacities, a batch in each
// transaction, so that other writers get their turns and an interrupted call has not
// worked in vain. It removes nothing unless that would leave room for one more entry.
func (s *Store) shrink(op *operation) error {
	limits := op.creation.capacity()
	scopes := []backend.Scope{{Namespace: op.key.Namespace}, {All: true}}
	for first, more := true, true; more; first = false {
		if err := s.usable(op.Ctx); err != nil {
			return err
		}
		step := func(t *transaction) error {
			if err := t.tx.LockCapacity(); err != nil {
				return err
			}
			t.now = backend.Now()
			if first {
				return t.checkShrinkable(scopes, limits)
			}
			over, err := t.findExcess(scopes, limits)
			more = over.count > 0
			if err == nil && more {
				_, err = t.evict(over.scope, limits, nil, min(over.count, batch.MaxSize))
			}
			return err
		}
		if err := s.whileLocked(op.Ctx, func() error { return s.inTransaction(op.Ctx, backend.Mode{Endless: true}, op.outer, step) }); err != nil {
			return err
		}
	}
	return nil
}

func (t *transaction) checkShrinkable(scopes []backend.Scope, limits capacity) error {
	for _, scope := range scopes {
		over, err := t.findExcess([]backend.Scope{scope}, capacity{limits.store - 1, limits.namespace - 1})
		if err != nil {
			return err
		}
		if seqs, err := t.tx.Removable(scope, t.now, true, over.count); err != nil || len(seqs) < over.count {
			return cmp.Or(err, limits.full(scope))
		}
	}
	return nil
}

// historySize returns how many records an entry has at most.
func historySize(e *backend.Entry) uint64 {
	if e.MaxHistory > 0 {
		return min(e.Version, 2*uint64(e.MaxHistory)) + 1
	}
	return e.Version + 1
}

// withinBudget returns the first of entries, at least one, whose histories one transaction may remove.
func withinBudget(entries []*backend.Entry) []*backend.Entry {
	var records uint64
	for i, entry := range entries {
		records += historySize(entry)
		if i > 0 && records > maxRemovedRecords {
			return entries[:i]
		}
	}
	return entries
}
