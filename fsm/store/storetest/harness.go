package storetest

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing/synctest"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storetest/internal/job"
)

type (
	entry   = store.Entry[job.Job, job.JobState]
	visit   = store.Visit[job.JobState]
	query   = store.Query[job.JobState]
	move    = job.JobMove
	data    = job.JobData
	options = store.FireOptions
	record  = store.Record[job.JobEvent]
)

var (
	start     = job.JobEventStart{}
	finish    = job.JobEventFinish{}
	heartbeat = job.JobEventHeartbeat{}
	addOne    = job.JobEventAdd{N: 1}

	keyA, keyB, keyC = key("a"), key("b"), key("c")

	errVeto = errors.New("vetoed by the test")
)

func key(id string) store.Key { return store.Key{Namespace: "tenant", ID: id} }

func numbered(i int) store.Key { return key(fmt.Sprint(i)) }

// tester is what *testing.T and *rapid.T have in common.
type tester interface {
	Helper()
	Cleanup(func())
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// A harness is one store under test. Its lower-case methods fail the test if
// the store does not do as they say.
type harness struct {
	tester
	Store
	ctx     context.Context
	backend Backend
	open    Opener
	policy  store.Policy
	rules   rules
	// reported holds what went to the error handler. A test that expects
	// something there takes it.
	reported *recorder[error]
}

func newHarness(t tester, backend Backend, open Opener, policy store.Policy) *harness {
	t.Helper()
	h := &harness{tester: t, ctx: context.Background(), backend: backend, open: open, policy: policy, rules: storeRules, reported: &recorder[error]{}}
	var err error
	h.Store, err = open(h.ctx, job.JobMachine, Options{Policy: policy, OnError: func(_ context.Context, err error) { h.reported.add(err) }})
	h.ok(err)
	t.Cleanup(func() {
		if err := errors.Join(h.Close(), errors.Join(h.reported.take()...)); err != nil {
			t.Errorf("unexpected: %v", err)
		}
	})
	return h
}

// replica opens another store on the same entries.
func (h *harness) replica() *harness { return newHarness(h.tester, h.backend, h.open, h.policy) }

func (h *harness) ok(err error) {
	h.Helper()
	if err != nil {
		h.Fatalf("unexpected error: %v", err)
	}
}

func (h *harness) is(err, want error) {
	h.Helper()
	if !errors.Is(err, want) {
		h.Fatalf("got the error %v, want %v", err, want)
	}
}

func (h *harness) mentions(err error, parts ...string) {
	h.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			h.Fatalf("the error %v does not mention %q", err, part)
		}
	}
}

// errOf returns the second of two results.
func errOf[T any](_ T, err error) error { return err }

func equal[T any](t tester, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func (h *harness) job(d data) job.Job {
	h.Helper()
	m, err := job.NewJob(d)
	h.ok(err)
	return m
}

// create stores a new job and fires events on it.
func (h *harness) create(k store.Key, d data, events ...job.JobEvent) entry {
	h.Helper()
	return h.createWith(k, d, store.Policy{}, events...)
}

func (h *harness) createWith(k store.Key, d data, policy store.Policy, events ...job.JobEvent) entry {
	h.Helper()
	e, err := h.CreateWith(h.ctx, k, h.job(d), policy)
	h.ok(err)
	for _, event := range events {
		e = h.fire(k, event)
	}
	return e
}

func (h *harness) fire(k store.Key, event job.JobEvent) entry {
	h.Helper()
	e, err := h.Fire(h.ctx, k, event)
	h.ok(err)
	return e
}

func (h *harness) get(k store.Key) entry {
	h.Helper()
	e, err := h.Get(h.ctx, k)
	h.ok(err)
	return e
}

func (h *harness) in(k store.Key, state job.JobState) {
	h.Helper()
	equal(h, "the state of "+k.String(), h.get(k).Machine.State(), state)
}

func (h *harness) gone(k store.Key) {
	h.Helper()
	h.is(errOf(h.Get(h.ctx, k)), store.ErrNotFound)
}

// list returns the entries of every page.
func (h *harness) list(q query) []entry {
	h.Helper()
	var entries []entry
	for {
		page, err := h.List(h.ctx, q)
		h.ok(err)
		equal(h, "corrupt entries", len(page.Corrupt), 0)
		if q.Cursor != "" && len(page.Entries) == 0 || page.Next != "" && q.Limit != 0 && len(page.Entries) != q.Limit {
			h.Fatalf("a page of %d entries, with the limit %d and the next cursor %q", len(page.Entries), q.Limit, page.Next)
		}
		entries = append(entries, page.Entries...)
		q.Cursor = page.Next
		if q.Cursor == "" {
			return entries
		}
	}
}

// lists checks the ids that q selects, in both orders, and their counts.
func (h *harness) lists(q query, want ...string) {
	h.Helper()
	var ids []string
	entries := h.list(q)
	for _, e := range entries {
		ids = append(ids, e.Key.ID)
	}
	equal(h, fmt.Sprintf("the ids of %+v", q), ids, want)
	if q.Cursor != "" {
		return
	}
	h.counts(q, entries)
	q.Newest = !q.Newest
	equal(h, fmt.Sprintf("the entries of %+v", q), h.list(q), reversed(entries))
}

// counts checks that Count agrees with the entries that q lists.
func (h *harness) counts(q query, entries []entry) {
	h.Helper()
	want := map[job.JobState]int{}
	for _, e := range entries {
		for _, state := range job.JobStates() {
			if e.Machine.In(state) {
				want[state]++
			}
		}
	}
	got, err := h.Count(h.ctx, q)
	h.ok(err)
	equal(h, fmt.Sprintf("the counts of %+v", q), got, want)
}

// holds checks the ids in the whole store.
func (h *harness) holds(want ...string) {
	h.Helper()
	h.lists(query{AllNamespaces: true}, want...)
}

// recorded checks the names of the events in an entry's history, if one is kept.
func (h *harness) recorded(k store.Key, want ...string) {
	h.Helper()
	history, err := h.History(h.ctx, k)
	if h.backend.NoHistory {
		h.is(err, store.ErrNoHistory)
		return
	}
	h.ok(err)
	var names []string
	for _, event := range history.Events() {
		names = append(names, event.EventName())
	}
	equal(h, "the history of "+k.String(), names, want)
	h.ok(h.Verify(h.ctx, k))
}

// moves returns a record of the events that hooks are told of.
func (h *harness) moves() *recorder[string] {
	events := &recorder[string]{}
	h.OnMove(func(_ context.Context, _ store.Key, m move) { events.add(m.Event.EventName()) })
	return events
}

// pass lets fake time go by, and the store finish what became due.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func now() time.Time { return time.Now().UTC() }

// A recorder collects values from any goroutine.
type recorder[T any] struct {
	mu     sync.Mutex
	values []T
}

func (r *recorder[T]) add(v T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.values = append(r.values, v)
}

func (r *recorder[T]) take() []T {
	r.mu.Lock()
	defer r.mu.Unlock()
	values := r.values
	r.values = nil
	return values
}

// expect takes what has been recorded, and checks it.
func (r *recorder[T]) expect(t tester, want ...T) {
	t.Helper()
	equal(t, "recorded", r.take(), want)
}

// panics checks that f does.
func (h *harness) panics(f func()) {
	h.Helper()
	defer func() {
		if recover() == nil {
			h.Fatalf("no panic reached the caller")
		}
	}()
	f()
}

// together runs f on n goroutines, and waits for them.
func together(n int, f func(i int)) {
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { f(i) })
	}
	group.Wait()
}
