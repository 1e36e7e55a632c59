package sqlstore

import (
	"cmp"
	"context"
	"fmt"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
)

// An operation is a call that locks an entry.
type operation[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	call
	// id is that of its request, if it has one.
	id string
	// evenCorrupt means that act can do without the machine. It is then zero, and
	// corrupt says why.
	evenCorrupt bool
	corrupt     error
	// act does the operation's work and sets its verdict. An error fails the transaction.
	act func(ctx context.Context, ed *edit[M, S, E], now engine.Micros) error

	entry store.Entry[M, S]
}

// perform makes a call: in tx if that is set, and otherwise in a batch of b's if that is,
// or else alone. lock stands for the one that it may have to wait for.
func perform[J job](db *database, tx *Tx, b *batcher[J], lock store.Key, j J, do func(context.Context, *session, []J) error) error {
	call := j.base()
	if tx == nil && b != nil {
		switch retry, err := b.do(j); {
		case !retry:
			return err
		case b.life.Err() != nil:
			return store.ErrClosed
		case call.ctx.Err() != nil:
			return call.ctx.Err()
		}
	}
	return db.transactAlone(call.ctx, tx, lock, func(ctx context.Context, c *session) error {
		call.verdict = nil
		return do(ctx, c, []J{j})
	})
}

// admit checks a call that may add a move, and waits for room among its key's hooks.
func (s *Store[M, S, E]) admit(c *call) (err error) {
	if err := s.begin(c.ctx, c.key); err != nil {
		return err
	}
	c.caller, err = s.hooks.Admit(c.ctx, c.key)
	return err
}

// accept is admit for a call that adds no move of its own.
func (s *Store[M, S, E]) accept(c *call) error {
	err := s.begin(c.ctx, c.key)
	c.caller = s.hooks.Caller(c.ctx, c.key)
	return err
}

// runHooks ends a call. In tx, its hooks wait for the commit.
func (s *Store[M, S, E]) runHooks(tx *Tx, c *call) {
	if tx == nil {
		s.hooks.Run(c.ctx, c.key, c.caller)
		return
	}
	tx.caller = cmp.Or(tx.caller, c.caller)
	c.caller = tx.caller
	tx.hooks = append(tx.hooks, func() { s.hooks.Run(c.ctx, c.key, c.caller) })
}

// run makes an operation. shared means that it may be part of a batch.
func (s *Store[M, S, E]) run(tx *Tx, op *operation[M, S, E], shared bool) (store.Entry[M, S], error) {
	var b *batcher[*operation[M, S, E]]
	if shared && len(s.before.commit) == 0 {
		b = &s.moves
	}
	err := perform(s.db, tx, b, op.key, op, s.operate)
	s.runHooks(tx, &op.call)
	if err == nil {
		return op.entry, op.verdict
	}
	// A batch may still be at work on op, but its errors never come from a verdict.
	if (b == nil || tx != nil) && op.verdict != nil {
		// It may be the cause. Not wrapped: a failure must not pass for a refusal.
		err = fmt.Errorf("%w, after the move was refused: %s", err, op.verdict.Error())
	}
	return store.Entry[M, S]{}, err
}

// operate locks the entries of ops, does each one's work, and saves the results.
func (s *Store[M, S, E]) operate(ctx context.Context, c *session, ops []*operation[M, S, E]) error {
	rows, err := lockRows(ctx, c, ops)
	if err != nil {
		return err
	}
	if ops, err = claim(c, ops); err != nil {
		return err
	}
	now := engine.Now()
	edits, found := s.openEdits(c, ops, rows, now)
	if err := readUsedIDs(ctx, c, ops, found); err != nil {
		return err
	}
	for i, op := range ops {
		if ed := found[i]; ed != nil {
			if err := op.act(ctx, ed, now); err != nil {
				return err
			}
			op.entry = ed.entry()
		}
	}
	for _, ed := range edits {
		ed.save(now)
	}
	return nil
}

func lockRows[J job](ctx context.Context, c *session, jobs []J) (map[store.Key]*row, error) {
	rows, keys := make(map[store.Key]*row, len(jobs)), make([][]any, 0, len(jobs))
	for _, j := range jobs {
		key := j.base().key
		if _, listed := rows[key]; !listed {
			rows[key], keys = nil, append(keys, []any{key.Namespace, key.ID})
		}
	}
	st := lockEntries
	if c.kind == batch {
		st = tryLockEntries
	}
	return rows, c.forRows(ctx, st, keys, func(scan scanner) error {
		r := new(row)
		err := r.scan(scan)
		rows[r.key] = r
		return err
	})
}

// openEdits returns an edit for each entry, and the one that each of ops acts on. An
// operation that has none has its verdict, or has to be made alone.
func (s *Store[M, S, E]) openEdits(c *session, ops []*operation[M, S, E], rows map[store.Key]*row, now engine.Micros) (edits, found []*edit[M, S, E]) {
	found = make([]*edit[M, S, E], len(ops))
	opened := make(map[*row]*edit[M, S, E], len(ops))
	for i, op := range ops {
		op.entry = store.Entry[M, S]{} // a batch that failed may have set it
		switch r := rows[op.key]; {
		case r == nil && c.kind == batch && !c.db.embedded:
			op.retry = true // it may only be locked
		case r == nil || r.expires.came(now): // a row is gone once its retention ends, swept or not
			op.verdict = about(store.ErrNotFound, op.key)
		case opened[r] != nil:
			found[i] = opened[r]
		default:
			l, corrupt := s.decode(r)
			if corrupt != nil && !op.evenCorrupt {
				op.verdict = corrupt
				continue
			}
			if corrupt != nil {
				l, op.corrupt = s.undecoded(r), corrupt
				l.aside, _ = parseClocks(r.clocks) // this may be what is corrupt
			}
			found[i] = s.newEdit(c, l)
			opened[r], edits = found[i], append(edits, found[i])
		}
	}
	return edits, found
}

// readUsedIDs tells the edits which of the IDs of ops their entries have accepted. It is a
// statement of its own, so that it sees all that was committed before the lock came.
func readUsedIDs[M fsm.Machine[S], S fsm.State, E fsm.Event](ctx context.Context, c *session, ops []*operation[M, S, E], edits []*edit[M, S, E]) error {
	var wanted [][]any
	bySeq := map[int64]*edit[M, S, E]{}
	for i, op := range ops {
		if ed := edits[i]; ed != nil && op.id != "" {
			wanted, bySeq[ed.seq] = append(wanted, []any{ed.seq, op.id}), ed
		}
	}
	return c.forRows(ctx, readRequests, wanted, func(scan scanner) error {
		var seq int64
		var id string
		var in engine.Input
		if err := scan(&seq, &id, &in.Name, &in.Args); err != nil {
			return err
		}
		bySeq[seq].noteRequest(id, in)
		return nil
	})
}
