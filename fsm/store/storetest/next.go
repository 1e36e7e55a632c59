package storetest

import (
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storetest/internal/job"
)

var nextCases = []testCase{
	{name: "FireNext takes the oldest entry that accepts the event", run: nextIsOldest},
	{name: "FireNext gives each entry to one of many callers", run: nextTakesEachOnce, realTime: true},
	{name: "FireNext gives up after many refusals", run: nextGivesUp, realTime: true},
	{name: "FireNext fires an entry's due timeouts first", run: nextAfterTimeouts},
	{name: "EnteredBefore goes by the time in a state, and not by the last move", run: enteredBefore},
}

var inTenant = query{Namespace: "tenant"}

func nextIsOldest(h *harness) {
	h.create(keyA, data{}, start)
	h.create(keyB, data{})
	h.create(keyC, data{})
	h.create(store.Key{ID: "elsewhere"}, data{})
	for _, want := range []store.Key{keyB, keyC} {
		got, err := h.FireNext(h.ctx, inTenant, start, byOps)
		h.ok(err)
		equal(h, "the entry", got, h.get(want))
		h.in(want, job.JobStateRunning)
	}
	h.is(errOf(h.FireNext(h.ctx, inTenant, start, byOps)), store.ErrNotFound)

	// An entry that ignores the event would be taken again and again.
	h.fire(keyA, finish)
	got, err := h.FireNext(h.ctx, inTenant, finish, byOps)
	h.ok(err)
	equal(h, "the key", got.Key, keyB)
	h.is(errOf(h.FireNext(h.ctx, inTenant, finish, options{Version: new(uint64(1))})), fsm.ErrInvalid)
	h.is(errOf(h.FireNext(h.ctx, inTenant, nil, options{})), fsm.ErrInvalid)
}

func nextTakesEachOnce(h *harness) {
	const entries, workers = 200, 16
	together(entries, func(i int) { h.create(numbered(i), data{}) })
	stores := []*harness{h}
	if h.backend.Shared {
		stores = append(stores, h.replica())
	}
	var taken recorder[string]
	together(workers, func(i int) {
		for {
			got, err := stores[i%len(stores)].FireNext(h.ctx, query{Namespace: "tenant", States: []job.JobState{job.JobStateQueued}}, start, options{})
			if err != nil {
				h.is(err, store.ErrNotFound)
				return
			}
			taken.add(got.Key.ID)
		}
	})
	ids := slices.Sorted(slices.Values(taken.take()))
	equal(h, "how many were taken, and how many differ", []int{len(ids), len(slices.Compact(ids))}, []int{entries, entries})
}

func nextGivesUp(h *harness) {
	running := h.restoredAt(job.JobStateRunning)
	together(1000, func(i int) { h.ok(errOf(h.Create(h.ctx, numbered(i), running))) })
	h.create(keyA, data{})
	err := errOf(h.FireNext(h.ctx, inTenant, start, options{}))
	h.is(err, store.ErrNotFound)
	h.mentions(err, "1000")
	h.ok(h.Purge(h.ctx, numbered(0)))
	h.ok(errOf(h.FireNext(h.ctx, inTenant, start, options{})))
}

func (h *harness) restoredAt(state job.JobState) job.Job {
	h.Helper()
	m, err := job.RestoreJob(state, 0, data{})
	h.ok(err)
	return m
}

func nextAfterTimeouts(h *harness) {
	h.create(keyA, data{TTL: -time.Second})
	h.create(keyB, data{})
	got, err := h.FireNext(h.ctx, inTenant, start, options{})
	h.ok(err)
	equal(h, "the key", got.Key, keyB)
	h.in(keyA, job.JobStateFailed)
}

func enteredBefore(h *harness) {
	h.create(keyA, data{}, start)
	h.create(keyB, data{})
	pass(time.Hour)
	h.fire(keyA, heartbeat)
	h.fire(keyA, job.JobEventPause{})
	h.fire(keyB, start)
	stuck := query{Namespace: "tenant", States: []job.JobState{job.JobStateActive}, EnteredBefore: now()}
	h.lists(stuck, "a")
	stuck.States = []job.JobState{job.JobStatePaused, job.JobStateRunning}
	h.lists(stuck)
	h.is(errOf(h.List(h.ctx, query{EnteredBefore: now()})), fsm.ErrInvalid)
}
