package sqlstore

import (
	"context"
	"database/sql"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/addon"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
)

// linkHolder keeps the embedded field unexported.
type linkHolder = addon.Holder

// fillLink gives the modules riverwork and otelstore what they need of the store.
func (s *Store[M, S, E]) fillLink() {
	link := addon.LinkOf(&s.linkHolder)
	s.engine.Tracer = &link.Tracer
	link.Unused = func() bool { return !s.used.Load() }
	link.SQL = addon.SQL[M, S, E]{
		Definition: s.engine.Def, DB: s.db.pool, SQLite: s.db.embedded, Table: s.db.table,
		Report: s.hooks.Report, LoadEvent: s.engine.LoadEvent, Get: s.getNumbered, Fire: s.fireNumbered,
	}
}

func (s *Store[M, S, E]) getNumbered(ctx context.Context, entry addon.Entry) (m M, err error) {
	l, err := s.reload(ctx, &loaded[M, S]{row: row{seq: entry.Seq, key: store.Key{Namespace: entry.Namespace, ID: entry.ID}}})
	if err != nil {
		return m, err
	}
	return l.Machine, nil
}

func (s *Store[M, S, E]) fireNumbered(ctx context.Context, entry addon.Entry, e E, r addon.Request, also func(context.Context, *sql.Tx) error) error {
	key := store.Key{Namespace: entry.Namespace, ID: entry.ID}
	op, err := s.firing(ctx, key, e, store.FireOptions{ID: r.ID, Actor: r.Actor, Reason: r.Reason}, nil)
	if err != nil {
		return err
	}
	fire := op.act
	op.act = func(ctx context.Context, ed *edit[M, S, E], now engine.Micros) error {
		if ed.seq != entry.Seq {
			op.verdict = about(store.ErrNotFound, key)
			return nil
		}
		if err := fire(ctx, ed, now); err != nil || op.verdict != nil {
			return err
		}
		ed.session.wrote = true
		return also(ctx, ed.session.tx)
	}
	_, err = s.run(nil, op, false)
	return err
}
