package storetest

import (
	"context"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storetest/internal/job"
)

var mendingCases = []testCase{
	{name: "an override replaces the value, wakes waiters and runs no hook", run: overrideReplaces},
	{name: "an override keeps the clocks of the states that stay, and starts those of the rest", run: overrideSetsClocks},
	{name: "an override can finish an entry and revive it", run: overrideRevives, policy: store.Policy{Capacity: 1, Retention: time.Minute}},
	{name: "an override needs an actor, a reason, a machine and its version", run: badOverride},
	{name: "a history starts again from an override", run: overrideInHistory, history: true},
	{name: "an override that comes twice is made once", run: repeatedOverride, history: true},
	{name: "Purge removes a live entry and all that it had", run: purgeLive, policy: store.Policy{Capacity: 1}},
}

var byOps = options{Actor: "ops", Reason: "a ticket"}

// restored returns a job at a version that no store will keep.
func (h *harness) restored(state job.JobState, d data) job.Job {
	h.Helper()
	m, err := job.RestoreJob(state, 1<<63, d)
	h.ok(err)
	return m
}

func (h *harness) override(k store.Key, state job.JobState, d data) entry {
	h.Helper()
	e, err := h.Override(h.ctx, k, h.restored(state, d), byOps)
	h.ok(err)
	return e
}

func overrideReplaces(h *harness) {
	want := h.create(keyA, data{}, addOne)
	calls := h.trace()
	h.OnCreate(func(context.Context, store.Key, job.Job) { calls.add("create") })
	waiting := h.wait(h.ctx, keyA, func(m job.Job) bool { return m.In(job.JobStatePaused) })
	pass(time.Second)

	var err error
	want.Machine, err = job.RestoreJob(job.JobStatePaused, 2, data{Count: 7})
	h.ok(err)
	want.Updated = now()
	want.Visits = []visit{{State: job.JobStateActive, Since: now(), Version: 2}, {State: job.JobStatePaused, Since: now(), Version: 2}}
	equal(h, "the entry returned", h.override(keyA, job.JobStatePaused, data{Count: 7}), want)
	equal(h, "the entry awaited", h.ready(waiting), waited{entry: want})
	equal(h, "the entries", h.list(query{AllNamespaces: true, States: []job.JobState{job.JobStateActive}}), []entry{want})
	h.lists(query{AllNamespaces: true, States: []job.JobState{job.JobStateQueued}})
	calls.expect(h)
	equal(h, "the next version", h.fire(keyA, job.JobEventResume{}).Machine.Version(), 3)
}

func overrideSetsClocks(h *harness) {
	timed := data{Lease: 10 * time.Second, TTL: time.Minute}
	kept := h.create(keyA, timed, start).Deadlines
	h.create(keyB, timed, start)
	h.create(keyC, data{})
	dozing := h.create(key("d"), timed, job.JobEventDoze{})
	moves := h.moves()
	pass(5 * time.Second)
	expiry := kept[1:]
	equal(h, "the kept deadlines", h.override(keyA, job.JobStatePaused, timed).Deadlines, kept)
	equal(h, "the deadlines that are left", h.override(keyB, job.JobStateQueued, timed).Deadlines, expiry)
	started := []fsm.Deadline[job.JobState]{{State: job.JobStateActive, At: now().Add(timed.Lease), Name: "lose"}}
	equal(h, "the new deadlines", h.override(keyC, job.JobStatePaused, timed).Deadlines, started)
	pass(5 * time.Second)
	moves.expect(h, "lose")
	equal(h, "the deadlines once one has fired", h.override(dozing.Key, job.JobStateDozing, timed).Deadlines, expiry)
	pass(5 * time.Second)
	moves.expect(h, "lose")
	h.in(keyB, job.JobStateQueued)
}

func overrideRevives(h *harness) {
	h.create(keyA, data{TTL: time.Second})
	equal(h, "the expiry", h.override(keyA, job.JobStateDone, data{}).Expires, now().Add(time.Minute))
	pass(time.Minute / 2)
	equal(h, "the next expiry", h.override(keyA, job.JobStateFailed, data{}).Expires, now().Add(time.Minute))
	pass(time.Minute / 2)
	revived := h.override(keyA, job.JobStateQueued, data{})
	equal(h, "the end and the expiry", []time.Time{revived.Finished, revived.Expires}, []time.Time{{}, {}})
	h.refuses(keyB, store.Policy{})
	pass(time.Minute)
	equal(h, "the entry", h.get(keyA), revived)

	h.override(keyA, job.JobStateDone, data{})
	h.create(keyB, data{})
	h.holds("b")
}

func badOverride(h *harness) {
	before, m := h.create(keyA, data{}, addOne), h.job(data{})
	h.allAre(fsm.ErrInvalid,
		errOf(h.Override(h.ctx, keyA, m, options{Actor: "ops"})),
		errOf(h.Override(h.ctx, keyA, m, options{Reason: "a ticket"})),
		errOf(h.Override(h.ctx, keyA, job.Job{}, byOps)))
	request := byOps
	request.Version = new(uint64)
	h.is(errOf(h.Override(h.ctx, keyA, m, request)), fsm.ErrStale)
	equal(h, "the entry", h.get(keyA), before)
	*request.Version++
	h.ok(errOf(h.Override(h.ctx, keyA, m, request)))
}

func overrideInHistory(h *harness) {
	h.create(keyA, data{}, start)
	h.override(keyA, job.JobStatePaused, data{})
	pass(time.Second)
	latest := h.override(keyA, job.JobStateQueued, data{Count: 7})
	h.recorded(keyA)
	pass(time.Second)
	stored := h.fire(keyA, addOne)
	h.recorded(keyA, "add")

	history, err := h.History(h.ctx, keyA)
	h.ok(err)
	equal(h, "the start", []any{history.Initial, history.Created}, []any{latest.Machine, latest.Updated})
	equal(h, "the number of records", len(history.Records), 4)
	r := history.Records[2]
	equal(h, "the record", r, record{Version: 3, At: latest.Updated, Actor: "ops", Reason: "a ticket", Override: true, Path: r.Path})
	equal(h, "the states left and entered", [][]string{r.Exited(), r.Entered()}, [][]string{{"paused", "active"}, {"queued"}})
	replayed, err := job.JobMachine.Replay(history.Initial, history.Events()...)
	h.ok(err)
	equal(h, "the replay", replayed, stored.Machine)
}

func repeatedOverride(h *harness) {
	h.create(keyA, data{})
	request := byOps
	request.ID = "r"
	h.ok(errOf(h.Override(h.ctx, keyA, h.job(data{Count: 7}), request)))
	moved := h.fire(keyA, addOne)
	got, err := h.Override(h.ctx, keyA, h.job(data{Count: 7}), request)
	h.ok(err)
	equal(h, "the entry after a repeat", got, moved)
	h.allAre(fsm.ErrInvalid, errOf(h.Override(h.ctx, keyA, h.job(data{}), request)), errOf(h.FireWith(h.ctx, keyA, addOne, request)))
}

func purgeLive(h *harness) {
	h.create(keyA, data{Lease: time.Second}, start)
	calls, waiting := h.trace(), h.wait(h.ctx, keyA, never)
	h.ok(h.Purge(h.ctx, keyA))
	h.is(h.ready(waiting).err, store.ErrNotFound)
	h.allAre(store.ErrNotFound, h.onKey(h.ctx, keyA)...)
	h.holds()
	h.create(keyA, data{})
	pass(time.Minute)
	calls.expect(h)
	h.recorded(keyA)
}
