package sqlstore

import (
	"cmp"
	"context"
	"fmt"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
)

// Fire implements [store.Store].
func (s *Store[M, S, E]) Fire(ctx context.Context, key store.Key, e E) (store.Entry[M, S], error) {
	return s.fire(ctx, s.db.transact, key, e, nil)
}

// FireIf implements [store.Store]. check runs inside the transaction, so on
// SQLite it holds up every other writer, and on PostgreSQL the move fails if it
// takes longer than [Options.HoldTimeout].
func (s *Store[M, S, E]) FireIf(ctx context.Context, key store.Key, e E, check func(fsm.Move[M, S, E]) error) (store.Entry[M, S], error) {
	return s.fire(ctx, s.db.transact, key, e, check)
}

func (s *Store[M, S, E]) fire(ctx context.Context, in transact, key store.Key, e E, check func(fsm.Move[M, S, E]) error) (store.Entry[M, S], error) {
	input, err := s.engine.Input(e)
	if err = cmp.Or(err, s.begin(ctx, key)); err != nil {
		return store.Entry[M, S]{}, err
	}
	if err := s.hooks.Admit(ctx, key); err != nil {
		return store.Entry[M, S]{}, err
	}
	// A refusal does not fail the transaction: the timeouts before it stand.
	var refusal error
	l, err := s.change(ctx, in, key, func(ed *edit[M, S, E]) error {
		var step engine.Step[M, S, E]
		step, refusal = s.engine.Prepare(ed.machine, input)
		if refusal == nil && check != nil {
			if err := ed.session.hold(); err != nil {
				return err
			}
			refusal = check(step.Move)
			if err := ed.session.intact(ctx); err != nil {
				return err
			}
		}
		if refusal == nil && !step.Move.Ignored {
			now := engine.Now()
			s.engine.Schedule(&step, ed.clocks, now)
			ed.take(&step, now)
		}
		return nil
	})
	if err != nil && refusal != nil {
		// It may be the cause. Not wrapped: a failure must not pass for a refusal.
		err = fmt.Errorf("%w, after the move was refused: %s", err, refusal.Error())
	}
	if err != nil {
		return store.Entry[M, S]{}, err
	}
	return l.entry(), refusal
}

// change locks the entry of key, fires its due timeouts, lets then edit it
// further, and saves the result.
func (s *Store[M, S, E]) change(ctx context.Context, in transact, key store.Key, then func(*edit[M, S, E]) error) (*loaded[M, S], error) {
	ed := &edit[M, S, E]{store: s, caller: ctx}
	err := in(ctx, func(ctx context.Context, c *session) error {
		r, now, err := findRow(ctx, c, lockEntry, key)
		if err != nil {
			return err
		}
		if err := ed.open(c, r, now); err != nil {
			return err
		}
		if then != nil {
			if err := then(ed); err != nil {
				return err
			}
		}
		return ed.save(ctx)
	})
	return ed.loaded, err
}

// An edit is the changes to one locked entry.
type edit[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	store *Store[M, S, E]
	// caller is the context that the hooks take their values from.
	caller context.Context
	// background means that the sweeper makes the edit.
	background bool

	session *session
	*loaded[M, S]
	// stored is the row as it was read.
	stored row
	// history holds the parameters of insertHistory for each move.
	history [][]any
}

// open decodes r and fires the timeouts that are due.
func (ed *edit[M, S, E]) open(c *session, r *row, now engine.Micros) error {
	l, corrupt := ed.store.decode(r)
	if corrupt != nil {
		return corrupt
	}
	ed.session, ed.loaded, ed.stored = c, l, *r
	if !r.due.came(now) {
		return nil
	}
	settled := ed.store.engine.Settle(ed.machine, ed.clocks, now)
	for i := range settled.Steps {
		ed.take(&settled.Steps[i], now)
	}
	ed.setClocks(settled.Deadlines)
	for _, problem := range settled.Problems {
		c.effects = append(c.effects, afterwards(func() { ed.store.hooks.Report(fmt.Errorf("store: %v: %w", r.key, problem)) }))
	}
	return nil
}

func (ed *edit[M, S, E]) take(step *engine.Step[M, S, E], now engine.Micros) {
	ed.setValue(engine.Value[M]{Machine: step.Move.After, JSON: step.JSON}, now)
	ed.setClocks(step.Deadlines)
	ed.history = append(ed.history, []any{ed.seq, ed.version, step.Input.Name, string(step.Input.Args), ed.updated})
	ed.session.effects = append(ed.session.effects, &moved[M, S, E]{
		store: ed.store, ctx: ed.caller, seq: ed.seq, entry: ed.entry(), move: step.Move, detached: ed.background,
	})
}

func (ed *edit[M, S, E]) save(ctx context.Context) error {
	if *ed.row == ed.stored {
		return nil
	}
	c := ed.session
	c.wrote = true
	for _, record := range ed.history {
		if err := c.exec(ctx, insertHistory, record...); err != nil {
			return err
		}
	}
	switch old := ed.stored; {
	case ed.deadlines != old.deadlines || ed.due != old.due || ed.finished != old.finished:
		if !ed.background {
			ed.store.wakeFor(c, ed.row)
		}
		return c.exec(ctx, updateEntry, ed.changing(ed.seq)...)
	case ed.state != old.state:
		return c.exec(ctx, updateState, ed.version, ed.value, ed.updated, ed.state, ed.seq)
	default:
		return c.exec(ctx, updateData, ed.version, ed.value, ed.updated, ed.seq)
	}
}
