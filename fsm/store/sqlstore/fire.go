package sqlstore

import (
	"cmp"
	"context"

	"github.com/fsmkit/fsmkit/fsm"
	settings "github.com/fsmkit/fsmkit/fsm/fsmimpl/operation"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
)

// Fire implements [store.Store]. Calls that come together share a transaction.
func (s *Store[M, S, E]) Fire(ctx context.Context, key store.Key, e E) (store.Entry[M, S], error) {
	return s.fire(ctx, nil, key, e, store.FireOptions{}, nil)
}

// FireWith implements [store.Store].
func (s *Store[M, S, E]) FireWith(ctx context.Context, key store.Key, e E, options store.FireOptions) (store.Entry[M, S], error) {
	return s.fire(ctx, nil, key, e, options, nil)
}

// FireIf implements [store.Store]. check runs inside a transaction of its own, so on
// SQLite it holds up every other writer, and on PostgreSQL the move fails if it
// takes longer than [Options.HoldTimeout].
func (s *Store[M, S, E]) FireIf(ctx context.Context, key store.Key, e E, check func(fsm.Move[M, S, E]) error) (store.Entry[M, S], error) {
	return s.fire(ctx, nil, key, e, store.FireOptions{}, check)
}

func (s *Store[M, S, E]) fire(ctx context.Context, tx *Tx, key store.Key, e E, options store.FireOptions, check func(fsm.Move[M, S, E]) error) (store.Entry[M, S], error) {
	op, err := s.firing(ctx, key, e, options, check)
	if err != nil {
		return store.Entry[M, S]{}, err
	}
	return s.run(tx, op, check == nil || settings.IsQuickCheck(ctx, check))
}

// firing returns the operation that fires e, once it has been admitted.
func (s *Store[M, S, E]) firing(ctx context.Context, key store.Key, e E, options store.FireOptions, check func(fsm.Move[M, S, E]) error) (*operation[M, S, E], error) {
	op, r := &operation[M, S, E]{call: call{ctx: ctx, key: key}, id: options.ID}, new(engine.Request[E])
	err := s.engine.Request(r, e, engine.FireOptions(options))
	if err == nil {
		err = s.admit(&op.call)
	}
	if err != nil {
		return nil, err
	}
	op.act = func(ctx context.Context, ed *edit[M, S, E], now engine.Micros) error {
		// A refusal does not fail the transaction, so these stand.
		if err := ed.fireDue(ctx, &op.call, now); err != nil {
			return err
		}
		return ed.fire(ctx, &op.call, r, now, check)
	}
	return op, nil
}

// fire makes r's move, or sets by's verdict.
func (ed *edit[M, S, E]) fire(ctx context.Context, by *call, r *engine.Request[E], now engine.Micros, check func(fsm.Move[M, S, E]) error) (failure error) {
	g, c := ed.store.engine, ed.session
	if earlier, used := ed.requests[r.ID]; used {
		by.verdict = g.Repeats(r, earlier)
		return nil
	}
	var show func(fsm.Move[M, S, E]) error
	if check != nil {
		show = func(move fsm.Move[M, S, E]) (refusal error) {
			if failure = c.hold(); failure != nil {
				return nil
			}
			if refusal = check(move); c.kind == joined {
				failure = c.intact(ctx)
			}
			return refusal
		}
	}
	change := new(engine.Change[M, S, E])
	if by.verdict = g.Fire(change, &ed.Entry, r, now, show); by.verdict != nil || failure != nil {
		return failure
	}
	if !change.Move.Ignored {
		// Timeouts that have just fired must outlast a failure here.
		if by.verdict, failure = ed.beforeCommit(ctx, change, ed.touched); by.verdict != nil || failure != nil {
			return failure
		}
	}
	ed.remember(r)
	ed.apply(by, change)
	return nil
}

// Get implements [store.Store]. It takes no lock unless a timeout is due.
func (s *Store[M, S, E]) Get(ctx context.Context, key store.Key) (store.Entry[M, S], error) {
	l, err := s.load(ctx, key)
	if err != nil {
		return store.Entry[M, S]{}, err
	}
	return l.entry(), nil
}

func (s *Store[M, S, E]) load(ctx context.Context, key store.Key) (*loaded[M, S], error) {
	if err := s.begin(ctx, key); err != nil {
		return nil, err
	}
	rows, err := s.db.readRows(ctx, readEntry, key.Namespace, key.ID)
	if err != nil {
		return nil, cmp.Or(s.usable(ctx), err)
	}
	now := engine.Now()
	if len(rows) == 0 || rows[0].expires.came(now) {
		return nil, about(store.ErrNotFound, key)
	}
	l, corrupt := s.decode(rows[0])
	if corrupt != nil {
		return nil, corrupt
	}
	if engine.Next(l.Deadlines) <= now && s.hooks.RoomForTimeout(key) {
		return s.loadLocked(ctx, nil, key)
	}
	return l, nil
}

// loadLocked locks an entry, and fires its due timeouts if their hooks have room.
func (s *Store[M, S, E]) loadLocked(ctx context.Context, tx *Tx, key store.Key) (*loaded[M, S], error) {
	op, l := &operation[M, S, E]{call: call{ctx: ctx, key: key}}, new(loaded[M, S])
	if err := s.accept(&op.call); err != nil {
		return nil, err
	}
	op.act = func(ctx context.Context, ed *edit[M, S, E], now engine.Micros) (err error) {
		if s.hooks.RoomForTimeout(key) {
			err = ed.fireDue(ctx, &op.call, now)
		}
		*l = *ed.loaded
		return err
	}
	if _, err := s.run(tx, op, true); err != nil {
		return nil, err
	}
	return l, nil
}

// Override implements [store.Store]. It can replace a value that no longer decodes.
func (s *Store[M, S, E]) Override(ctx context.Context, key store.Key, m M, options store.FireOptions) (store.Entry[M, S], error) {
	return s.override(ctx, nil, key, m, options)
}

func (s *Store[M, S, E]) override(ctx context.Context, tx *Tx, key store.Key, m M, options store.FireOptions) (store.Entry[M, S], error) {
	op, r := &operation[M, S, E]{call: call{ctx: ctx, key: key}, id: options.ID, evenCorrupt: true}, new(engine.Request[E])
	m, err := s.engine.OverrideRequest(r, m, engine.FireOptions(options))
	if err = cmp.Or(err, s.accept(&op.call)); err != nil {
		return store.Entry[M, S]{}, err
	}
	op.act = func(_ context.Context, ed *edit[M, S, E], now engine.Micros) error {
		if earlier, used := ed.requests[r.ID]; used {
			op.verdict = cmp.Or(s.engine.Repeats(r, earlier), op.corrupt)
			return nil
		}
		change := new(engine.Change[M, S, E])
		if op.verdict = s.engine.Override(change, &ed.Entry, uint64(ed.version), m, r, now); op.verdict == nil {
			ed.remember(r)
			ed.apply(&op.call, change)
		}
		return nil
	}
	return s.run(tx, op, false)
}
