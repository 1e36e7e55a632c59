package core

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	settings "github.com/fsmkit/fsmkit/fsm/fsmimpl/operation"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/batch"
)

// A Creation is a new entry.
type Creation struct {
	Key     Key
	Machine fsmimpl.AnyMachine
	Policy  Policy
	Parent  *backend.Parent
}

func (s *Store) creating(ctx context.Context, outer *Outer, c Creation) (*operation, error) {
	var badPolicy error
	base := s.options.Policy
	if limit := settings.HistoryLimit(ctx); limit != 0 {
		base.MaxHistory = cmp.Or(base.MaxHistory, limit)
		ctx = settings.LimitHistory(ctx, 0) // it is not for other entries that this transaction creates
	}
	c.Policy, badPolicy = c.Policy.Over(base)
	op := &operation{Call: batch.Call{Ctx: ctx}, action: creating, key: c.Key, outer: outer, shares: true, creation: &c}
	return op, cmp.Or(badPolicy, s.setMachine(&op.request, c.Machine))
}

// Create is store.Store's Create and CreateWith.
func (s *Store) Create(ctx context.Context, outer *Outer, c Creation) (*backend.Entry, error) {
	op, err := s.creating(ctx, outer, c)
	if err != nil {
		return nil, err
	}
	return s.run(op)
}

// CreateAll makes all of the creations in a transaction, or none. They have distinct keys and one policy.
func (s *Store) CreateAll(ctx context.Context, outer *Outer, creations []Creation) error {
	ops := make([]*operation, len(creations))
	for i, c := range creations {
		op, err := s.creating(ctx, outer, c)
		if err = cmp.Or(err, s.waitForBacklog(op)); err != nil {
			return err
		}
		ops[i] = op
		s.runHooks(op)
	}
	var verdict error
	err := s.inTransaction(ctx, backend.Mode{}, outer, func(t *transaction) error {
		err := t.perform(ops)
		for _, op := range ops {
			verdict = cmp.Or(verdict, op.verdict)
		}
		return cmp.Or(verdict, err)
	})
	return cmp.Or(verdict, err)
}

// create adds the entries of ops, and then makes room for them. If it cannot, the rollback undoes both.
func (t *transaction) create(ops []*operation) (err error) {
	limits := ops[0].creation.capacity()
	if limits != unlimited {
		if err := t.tx.LockCapacity(); err != nil {
			return err
		}
	}
	if ops, err = t.claim(ops); err != nil {
		return err
	}
	t.now = backend.Now()
	var all []*newEntry
	keys := map[Key]bool{}
	for _, op := range ops {
		if keys[op.key] || op.creation.capacity() != limits {
			op.Alone = true
		} else if n := t.proposeEntry(op); n != nil {
			keys[op.key] = true
			all = append(all, n)
		}
	}
	all, err = t.insert(all)
	if err != nil || len(all) == 0 {
		return err
	}
	if limits != unlimited {
		if err := t.makeRoom(all, limits); err != nil {
			return err
		}
	}
	for _, n := range all {
		n.proposal.entry = n.edit.Entry
		if err := t.runBefore(n.op.Ctx, n.op, &n.edit, n.proposal.change, n.before); err != nil {
			return err
		}
		t.apply(n.op, &n.edit, &n.proposal)
		t.edits, n.op.entry = append(t.edits, &n.edit), &n.edit.Entry
	}
	return nil
}

// A newEntry is a creation on its way through a transaction.
type newEntry struct {
	op       *operation
	proposal proposal
	edit     backend.Edit
	before   []BeforeChange
}

// proposeEntry returns nil if the operation has its verdict, or has to be made alone.
func (t *transaction) proposeEntry(op *operation) *newEntry {
	policy := op.creation.Policy
	n := &newEntry{op: op}
	n.edit.Entry = backend.Entry{Key: op.key, Created: t.now, Retention: policy.Retention, NoEvict: policy.NoEvict, Parent: op.creation.Parent}
	if policy.MaxHistory < math.MaxInt32 {
		n.edit.MaxHistory = uint32(policy.MaxHistory)
	}
	p := &n.proposal
	p.change = &backend.Change{Kind: backend.Creation, JSON: op.request.Args}
	t.adopt(p, &n.edit, op.request.machine)
	t.arrive(p)
	p.noteParent()
	t.record(p, &n.edit, &op.request, backend.Note{})
	p.trimTo = 0
	var err error
	n.before, err = t.plan(op.Ctx, op, p)
	if err != nil || op.verdict != nil {
		op.Alone = err != nil
		return nil
	}
	n.edit.Entry, n.edit.JSON = p.entry, p.change.JSON
	return n
}

// insert returns those of the new entries whose keys are free.
func (t *transaction) insert(all []*newEntry) ([]*newEntry, error) {
	edits := make([]*backend.Edit, len(all))
	for i, n := range all {
		edits[i] = &n.edit
	}
	if err := t.tx.Insert(edits); err != nil {
		return nil, err
	}
	for _, n := range all {
		switch {
		case n.edit.Seq != 0:
		case t.mode.Shared && len(all) > 1:
			n.op.Alone = true // what holds the key may have expired
		default:
			if err := t.replaceExpired(n); err != nil {
				return nil, err
			}
		}
	}
	return slices.DeleteFunc(all, func(n *newEntry) bool { return n.edit.Seq == 0 }), nil
}

// replaceExpired tries a creation again if what holds its key has expired and not been swept yet.
func (t *transaction) replaceExpired(n *newEntry) error {
	expired, err := t.tx.HasExpired(n.op.key, t.now)
	if err != nil {
		return err
	}
	if expired {
		holders, err := t.tx.Lock([]Key{n.op.key})
		if err == nil {
			err = t.remove(slices.DeleteFunc(holders, func(e *backend.Entry) bool { return e.Expires() > t.now }))
		}
		if err != nil {
			return err
		}
	}
	// Someone else may have removed it meanwhile, so this does not depend on the above.
	if err := t.tx.Insert([]*backend.Edit{&n.edit}); err != nil || n.edit.Seq != 0 {
		return err
	}
	if expired && t.mode.Skips {
		return backend.ErrLocked
	}
	n.op.verdict = about(backend.ErrDuplicate, n.op.key)
	return nil
}
