package store

import (
	"context"
	"slices"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl/operation"
	"github.com/fsmkit/fsmkit/fsm/internal/hooks"
	"github.com/fsmkit/fsmkit/fsm/internal/typedmove"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
)

// Typed is for fsmkit's own packages, which build every [Store] with it. Use [NewMemory] or package sqlstore.
//
//go:noinline
func Typed[M fsm.Machine[S], S fsm.State, E fsm.Event](c *core.Store, outer *core.Outer) Store[M, S, E] {
	return &typed[M, S, E]{c, outer}
}

// typed only converts. Its writes and its Get are a part of outer, if that is set.
//
// Go compiles the methods of a generic type again in every package that can reach it. Since Typed is
// not inlined, only a package that calls it can reach this one.
type typed[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	core  *core.Store
	outer *core.Outer
}

func entryOf[M fsm.Machine[S], S fsm.State](e *backend.Entry, err error) (Entry[M, S], error) {
	if e == nil {
		return Entry[M, S]{}, err
	}
	visits := make([]Visit[S], len(e.Visits))
	for i, visit := range e.Visits {
		visits[i] = Visit[S]{S(visit.State), visit.Since.Time(), visit.Version}
	}
	var deadlines []fsm.Deadline[S]
	deadlines = slices.Grow(deadlines, len(e.Clocks.Running))
	for _, clock := range e.Clocks.Running {
		deadlines = append(deadlines, fsm.Deadline[S]{State: S(clock.Timeout.State), At: clock.At, Name: clock.Timeout.Event})
	}
	return Entry[M, S]{
		Key:       Key(e.Key),
		Machine:   fsmimpl.Unbox[M](e.Machine),
		Created:   e.Created.Time(),
		Updated:   e.Updated.Time(),
		Finished:  e.Finished.Time(),
		Retention: e.Retention,
		Expires:   e.Expires().Time(),
		Deadlines: deadlines,
		Parent:    Key(e.ParentKey()),
		Visits:    visits,
	}, err
}

// Record lets sqlstore convert the records of its changes.
func (*typed[M, S, E]) Record(r *core.Record) Record[E] { return recordOf[E](r) }

func recordOf[E fsm.Event](r *core.Record) Record[E] {
	event, _ := r.Event.(E)
	return Record[E]{
		Version: r.Version, Event: event, At: r.At, EventName: r.EventName, ID: r.ID, Actor: r.Actor, Reason: r.Reason,
		Timeout: r.Timeout, Override: r.Override, Automatic: r.Automatic, Path: r.Path,
	}
}

func recordsOf[E fsm.Event](plain []core.Record) (records []Record[E]) {
	for i := range plain {
		records = append(records, recordOf[E](&plain[i]))
	}
	return records
}

func plainQuery[S fsm.State](q *Query[S]) core.Query {
	return core.Query{
		Namespace: q.Namespace, AllNamespaces: q.AllNamespaces, States: fsmimpl.CastStates[uint16](q.States), Cursor: q.Cursor, Limit: q.Limit,
		Where: q.Where, UpdatedBefore: q.UpdatedBefore, EnteredBefore: q.EnteredBefore, Parent: core.Key(q.Parent), Newest: q.Newest,
	}
}

func (s *typed[M, S, E]) Create(ctx context.Context, key Key, m M) (Entry[M, S], error) {
	return s.CreateWith(ctx, key, m, Policy{})
}

func (s *typed[M, S, E]) CreateWith(ctx context.Context, key Key, m M, policy Policy) (Entry[M, S], error) {
	return entryOf[M](s.core.Create(ctx, s.outer, core.Creation{Key: core.Key(key), Machine: fsmimpl.Box(&m), Policy: core.Policy(policy)}))
}

func (s *typed[M, S, E]) Get(ctx context.Context, key Key) (Entry[M, S], error) {
	return entryOf[M](s.core.Get(ctx, s.outer, core.Target{Key: core.Key(key)}))
}

func (s *typed[M, S, E]) Fire(ctx context.Context, key Key, e E) (Entry[M, S], error) {
	return entryOf[M](s.core.Fire(ctx, s.outer, &core.Firing{Target: core.Target{Key: core.Key(key)}, Event: e}))
}

func (s *typed[M, S, E]) FireWith(ctx context.Context, key Key, e E, options FireOptions) (Entry[M, S], error) {
	return entryOf[M](s.core.Fire(ctx, s.outer, &core.Firing{Target: core.Target{Key: core.Key(key)}, Event: e, Options: core.FireOptions(options)}))
}

func (s *typed[M, S, E]) FireIf(ctx context.Context, key Key, e E, check func(fsm.Move[M, S, E]) error) (Entry[M, S], error) {
	firing := core.Firing{Target: core.Target{Key: core.Key(key)}, Event: e}
	if check != nil {
		firing.Check = func(move *fsmimpl.Move) error { return check(typedmove.Of[M, S, E](move)) }
		firing.QuickCheck = operation.IsQuickCheck(ctx, check)
	}
	return entryOf[M](s.core.Fire(ctx, s.outer, &firing))
}

func (s *typed[M, S, E]) FireNext(ctx context.Context, query Query[S], e E, options FireOptions) (Entry[M, S], error) {
	return entryOf[M](s.core.FireNext(ctx, plainQuery(&query), e, core.FireOptions(options)))
}

func (s *typed[M, S, E]) Override(ctx context.Context, key Key, m M, options FireOptions) (Entry[M, S], error) {
	return entryOf[M](s.core.Override(ctx, s.outer, core.Key(key), fsmimpl.Box(&m), core.FireOptions(options)))
}

func (s *typed[M, S, E]) Delete(ctx context.Context, key Key) error {
	return s.core.Delete(ctx, s.outer, core.Key(key), false)
}

func (s *typed[M, S, E]) Purge(ctx context.Context, key Key) error {
	return s.core.Delete(ctx, s.outer, core.Key(key), true)
}

func (s *typed[M, S, E]) Wait(ctx context.Context, key Key, cond func(M) bool) (Entry[M, S], error) {
	return entryOf[M](s.core.Wait(ctx, core.Key(key), func(m fsmimpl.AnyMachine) bool { return cond(fsmimpl.Unbox[M](m)) }))
}

func (s *typed[M, S, E]) List(ctx context.Context, query Query[S]) (Page[M, S], error) {
	entries, next, err := s.core.List(ctx, plainQuery(&query))
	page := Page[M, S]{Next: next}
	for i := range entries {
		if e := &entries[i]; e.Machine == nil {
			page.Corrupt = append(page.Corrupt, &CorruptError{Key(e.Key), e.Stored.Corrupt})
		} else {
			entry, _ := entryOf[M](e, nil)
			page.Entries = append(page.Entries, entry)
		}
	}
	return page, err
}

func (s *typed[M, S, E]) Count(ctx context.Context, query Query[S]) (map[S]int, error) {
	byState, err := s.core.Count(ctx, plainQuery(&query))
	if err != nil {
		return nil, err
	}
	counts := map[S]int{}
	for state, n := range byState {
		if n > 0 {
			counts[S(state)] = n
		}
	}
	return counts, nil
}

func (s *typed[M, S, E]) History(ctx context.Context, key Key) (History[M, E], error) {
	initial, at, records, err := s.core.History(ctx, core.Key(key))
	return History[M, E]{Initial: fsmimpl.Unbox[M](initial), Created: at, Records: recordsOf[E](records)}, err
}

func (s *typed[M, S, E]) Records(ctx context.Context, key Key, query RecordQuery) (RecordPage[E], error) {
	records, next, err := s.core.Records(ctx, core.Key(key), query.Cursor, query.Limit, query.Newest)
	return RecordPage[E]{Records: recordsOf[E](records), Next: next}, err
}

func (s *typed[M, S, E]) Verify(ctx context.Context, key Key) error {
	return s.core.Verify(ctx, core.Key(key))
}

func (s *typed[M, S, E]) OnCreate(hook func(ctx context.Context, key Key, m M)) (remove func()) {
	return s.core.AddHook(hooks.OnCreate, 0, func(ctx context.Context, key core.Key, move *fsmimpl.Move) {
		hook(ctx, Key(key), fsmimpl.Unbox[M](move.After))
	})
}

func (s *typed[M, S, E]) OnMove(hook Hook[M, S, E]) (remove func()) {
	return s.on(hooks.OnMove, 0, hook)
}

func (s *typed[M, S, E]) OnEnter(state S, hook Hook[M, S, E]) (remove func()) {
	return s.on(hooks.OnEnter, state, hook)
}

func (s *typed[M, S, E]) OnExit(state S, hook Hook[M, S, E]) (remove func()) {
	return s.on(hooks.OnExit, state, hook)
}

func (s *typed[M, S, E]) on(kind hooks.Kind, state S, hook Hook[M, S, E]) (remove func()) {
	return s.core.AddHook(kind, uint16(state), func(ctx context.Context, key core.Key, move *fsmimpl.Move) {
		hook(ctx, Key(key), typedmove.Of[M, S, E](move))
	})
}

func (s *typed[M, S, E]) Close() error { return s.core.Close() }
