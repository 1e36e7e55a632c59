package otelstore

import (
	"cmp"
	"context"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
)

func withEntry[M fsm.Machine[S], S fsm.State](o *operation, entry store.Entry[M, S], err error) (store.Entry[M, S], error) {
	o.found(uint16(entry.Machine.State()), entry.Machine.Version())
	return entry, o.returned(err)
}

func (w *wrapper[M, S, E]) Fire(ctx context.Context, key store.Key, e E) (store.Entry[M, S], error) {
	o := w.beginFiring(ctx, "fire", &key, e)
	defer o.end()
	entry, err := w.Store.Fire(o.ctx, key, e)
	return withEntry(o, entry, err)
}

func (w *wrapper[M, S, E]) FireWith(ctx context.Context, key store.Key, e E, options store.FireOptions) (store.Entry[M, S], error) {
	o := w.beginFiring(ctx, "fire", &key, e)
	defer o.end()
	entry, err := w.Store.FireWith(o.ctx, key, e, options)
	return withEntry(o, entry, err)
}

func (w *wrapper[M, S, E]) FireIf(ctx context.Context, key store.Key, e E, check func(fsm.Move[M, S, E]) error) (store.Entry[M, S], error) {
	o := w.beginFiring(ctx, "fire", &key, e)
	defer o.end()
	entry, err := w.Store.FireIf(o.ctx, key, e, check)
	return withEntry(o, entry, err)
}

func (w *wrapper[M, S, E]) FireNext(ctx context.Context, query store.Query[S], e E, options store.FireOptions) (store.Entry[M, S], error) {
	o := w.beginFiring(ctx, "fire_next", nil, e)
	defer o.end()
	entry, err := w.Store.FireNext(o.ctx, query, e, options)
	o.took(entry.Key)
	return withEntry(o, entry, err)
}

func (w *wrapper[M, S, E]) Create(ctx context.Context, key store.Key, m M) (store.Entry[M, S], error) {
	o := w.begin(ctx, "create", &key)
	defer o.end()
	entry, err := w.Store.Create(o.ctx, key, m)
	return withEntry(o, entry, err)
}

func (w *wrapper[M, S, E]) CreateWith(ctx context.Context, key store.Key, m M, policy store.Policy) (store.Entry[M, S], error) {
	o := w.begin(ctx, "create", &key)
	defer o.end()
	entry, err := w.Store.CreateWith(o.ctx, key, m, policy)
	return withEntry(o, entry, err)
}

func (w *wrapper[M, S, E]) Get(ctx context.Context, key store.Key) (store.Entry[M, S], error) {
	o := w.begin(ctx, "get", &key)
	defer o.end()
	entry, err := w.Store.Get(o.ctx, key)
	return withEntry(o, entry, err)
}

func (w *wrapper[M, S, E]) Wait(ctx context.Context, key store.Key, cond func(M) bool) (store.Entry[M, S], error) {
	o := w.begin(ctx, "wait", &key)
	defer o.end()
	entry, err := w.Store.Wait(o.ctx, key, cond)
	return withEntry(o, entry, err)
}

func (w *wrapper[M, S, E]) Override(ctx context.Context, key store.Key, m M, options store.FireOptions) (store.Entry[M, S], error) {
	o := w.begin(ctx, "override", &key)
	defer o.end()
	entry, err := w.Store.Override(o.ctx, key, m, options)
	return withEntry(o, entry, err)
}

func (w *wrapper[M, S, E]) Purge(ctx context.Context, key store.Key) error {
	o := w.begin(ctx, "purge", &key)
	defer o.end()
	return o.returned(w.Store.Purge(o.ctx, key))
}

func (w *wrapper[M, S, E]) Delete(ctx context.Context, key store.Key) error {
	o := w.begin(ctx, "delete", &key)
	defer o.end()
	return o.returned(w.Store.Delete(o.ctx, key))
}

func (w *wrapper[M, S, E]) Verify(ctx context.Context, key store.Key) error {
	o := w.begin(ctx, "verify", &key)
	defer o.end()
	return o.returned(w.Store.Verify(o.ctx, key))
}

func (w *wrapper[M, S, E]) History(ctx context.Context, key store.Key) (store.History[M, E], error) {
	o := w.begin(ctx, "history", &key)
	defer o.end()
	history, err := w.Store.History(o.ctx, key)
	return history, o.returned(err)
}

func (w *wrapper[M, S, E]) Records(ctx context.Context, key store.Key, query store.RecordQuery) (store.RecordPage[E], error) {
	o := w.begin(ctx, "records", &key)
	defer o.end()
	page, err := w.Store.Records(o.ctx, key, query)
	return page, o.returned(err)
}

func (w *wrapper[M, S, E]) List(ctx context.Context, query store.Query[S]) (store.Page[M, S], error) {
	o := w.begin(ctx, "list", nil)
	defer o.end()
	page, err := w.Store.List(o.ctx, query)
	return page, o.returned(err)
}

func (w *wrapper[M, S, E]) Count(ctx context.Context, query store.Query[S]) (map[S]int, error) {
	o := w.begin(ctx, "count", nil)
	defer o.end()
	counts, err := w.Store.Count(o.ctx, query)
	return counts, o.returned(err)
}

func (w *wrapper[M, S, E]) Close() error {
	return cmp.Or(w.stopCounting(), w.Store.Close())
}
