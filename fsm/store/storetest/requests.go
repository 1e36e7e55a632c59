package storetest

import (
	"strings"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storetest/internal/job"
)

var requestCases = []testCase{
	{name: "a request that comes twice moves once", run: repeatedRequest, history: true},
	{name: "an ID is for one event and its arguments", run: reusedID, history: true},
	{name: "an ignored event uses up its ID, and a refused one does not", run: idOfEventWithoutMove, history: true},
	{name: "an ID belongs to one entry and ends with it", run: idBelongsToEntry, history: true},
	{name: "of twenty requests with one ID, one moves", run: func(h *harness) { raceRequests(h, h) }, history: true},
	{name: "replicas share the IDs", run: func(h *harness) { raceRequests(h, h.replica(), h.replica()) }, history: true, shared: true},
	{name: "an ID needs history", run: idNeedsHistory},
	{name: "a version refuses a stale request", run: staleRequest},
	{name: "a version is checked after due timeouts", run: staleByTimeout},
	{name: "bad options are refused", run: badOptions},
}

func withID(id string) options { return options{ID: id} }

func (h *harness) fireWith(k store.Key, event job.JobEvent, o options) entry {
	h.Helper()
	e, err := h.FireWith(h.ctx, k, event, o)
	h.ok(err)
	return e
}

func repeatedRequest(h *harness) {
	h.create(keyA, data{Lease: time.Hour}, start)
	moves, request := h.moves(), options{ID: "r", Version: new(uint64(1))}
	first := h.fireWith(keyA, heartbeat, request)
	pass(time.Second)
	// By now the version is stale, but the ID comes first.
	equal(h, "the entry after a repeat", h.fireWith(keyA, &heartbeat, request), first)
	last := h.fire(keyA, finish)
	equal(h, "the entry after a late repeat", h.fireWith(keyA, heartbeat, options{ID: "r", Actor: "another"}), last)
	moves.expect(h, "heartbeat", "finish")
	h.recorded(keyA, "start", "heartbeat", "finish")
}

func reusedID(h *harness) {
	h.create(keyA, data{})
	before := h.fireWith(keyA, addOne, withID("r"))
	for _, other := range []job.JobEvent{start, job.JobEventAdd{N: 2}, job.JobEventDivide{N: 1}} {
		got, err := h.FireWith(h.ctx, keyA, other, withID("r"))
		h.is(err, fsm.ErrInvalid)
		h.mentions(err, `"r"`, "add")
		equal(h, "the entry returned", got, before)
	}
	h.recorded(keyA, "add")
}

func idOfEventWithoutMove(h *harness) {
	h.create(keyA, data{})
	h.is(errOf(h.FireWith(h.ctx, keyA, heartbeat, withID("early"))), fsm.ErrIllegal)
	h.is(errOf(h.FireWith(h.ctx, keyA, start, options{ID: "stale", Version: new(uint64(9))})), fsm.ErrStale)
	h.fireWith(keyA, start, withID("stale"))
	h.fireWith(keyA, heartbeat, withID("early"))
	done := h.fire(keyA, finish)

	equal(h, "the entry after an ignored event", h.fireWith(keyA, finish, withID("ignored")), done)
	h.is(errOf(h.FireWith(h.ctx, keyA, addOne, withID("ignored"))), fsm.ErrInvalid)
	revived := h.override(keyA, job.JobStateQueued, data{})
	equal(h, "the entry after a repeat", h.fireWith(keyA, finish, withID("ignored")), revived)
}

func idBelongsToEntry(h *harness) {
	ids := []string{"r", "R", "r ", `"'\%{},`, "NULL", strings.Repeat("é", store.MaxKeyLength/2)}
	for _, k := range []store.Key{keyA, keyB} {
		h.create(k, data{})
	}
	for range 2 {
		for _, id := range ids {
			h.fireWith(keyA, addOne, withID(id))
		}
	}
	equal(h, "the count", h.get(keyA).Machine.Data().Count, len(ids))
	equal(h, "another entry's version", h.fireWith(keyB, start, withID("r")).Machine.Version(), 1)
	h.ok(h.Purge(h.ctx, keyA))
	h.create(keyA, data{})
	equal(h, "a later entry's version", h.fireWith(keyA, addOne, withID("r")).Machine.Version(), 1)
}

// raceRequests has the stores, which hold the same entries, take one request at once.
func raceRequests(stores ...*harness) {
	const rounds = 5
	h := stores[0]
	h.create(keyA, data{})
	for round := range uint64(rounds) {
		together(20, func(i int) {
			e, err := stores[i%len(stores)].FireWith(h.ctx, keyA, addOne, withID(numbered(int(round)).ID))
			if err != nil || e.Machine.Version() != round+1 {
				h.Errorf("round %d: got %v, %v", round, e.Machine, err)
			}
		})
	}
	equal(h, "the count", h.get(keyA).Machine.Data().Count, rounds)
}

func idNeedsHistory(h *harness) {
	h.create(keyA, data{})
	h.fireWith(keyA, addOne, options{Actor: "ops", Reason: "needs none"})
	if _, err := h.FireWith(h.ctx, keyA, addOne, withID("r")); h.backend.NoHistory {
		h.is(err, store.ErrNoHistory)
		equal(h, "the count", h.get(keyA).Machine.Data().Count, 1)
	} else {
		h.ok(err)
	}
}

func staleRequest(h *harness) {
	h.create(keyA, data{})
	atZero := options{Version: new(uint64)}
	moved := h.fireWith(keyA, addOne, atZero)
	for _, event := range []job.JobEvent{addOne, heartbeat} { // whether or not it is legal
		got, err := h.FireWith(h.ctx, keyA, event, atZero)
		h.is(err, fsm.ErrStale)
		equal(h, "the entry returned", got, moved)
	}
	h.recorded(keyA, "add")
}

func staleByTimeout(h *harness) {
	raceTimeout(h, func(k store.Key) {
		h.is(errOf(h.FireWith(h.ctx, k, heartbeat, options{Version: new(uint64(1))})), fsm.ErrStale)
	})
}

func badOptions(h *harness) {
	before, long := h.create(keyA, data{}), strings.Repeat("x", store.MaxKeyLength+1)
	for _, o := range []options{
		{ID: long, Actor: "a", Reason: "r"},
		{ID: "\x00", Actor: "a", Reason: "r"},
		{Actor: long, Reason: "r"},
		{Actor: "\xff", Reason: "r"},
		{Actor: "a", Reason: strings.Repeat("x", 4097)},
		{Actor: "a", Reason: "\x00"},
	} {
		h.allAre(fsm.ErrInvalid, errOf(h.FireWith(h.ctx, keyA, addOne, o)), errOf(h.Override(h.ctx, keyA, before.Machine, o)))
	}
	equal(h, "the entry", h.get(keyA), before)
}
