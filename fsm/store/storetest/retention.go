package storetest

import (
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storetest/internal/job"
)

var retentionCases = []testCase{
	{name: "retention counts from the finish", run: retentionFromFinish, policy: store.Policy{Retention: time.Minute}},
	{name: "retention can be set for each entry", run: retentionPerEntry, policy: store.Policy{Retention: time.Minute}},
	{name: "an entry that is created finished is retained", run: createdFinished, policy: store.Policy{Retention: time.Minute}},
	{name: "an expired key is free at once", run: expiredKeyIsFree, policy: store.Policy{Retention: time.Second}},
}

func retentionFromFinish(h *harness) {
	h.create(keyA, data{})
	pass(2 * time.Minute)
	finished := h.fire(keyA, finish)
	equal(h, "the expiry", finished.Expires, now().Add(time.Minute))
	pass(time.Minute - time.Microsecond)
	equal(h, "the entry", h.get(keyA), finished)
	time.Sleep(time.Microsecond)
	h.holds()
	h.allAre(store.ErrNotFound, h.onKey(h.ctx, keyA)...)
}

func retentionPerEntry(h *harness) {
	h.createWith(keyA, data{}, store.Policy{Retention: time.Second}, finish)
	h.create(keyB, data{}, finish)
	h.createWith(keyC, data{}, store.Policy{Retention: store.Forever}, finish)
	pass(time.Second)
	h.holds("b", "c")
	pass(time.Minute)
	h.holds("c")
	equal(h, "the expiry", h.get(keyC).Expires, time.Time{})
}

func createdFinished(h *harness) {
	done, err := job.RestoreJob(job.JobStateDone, 4, data{TTL: time.Second})
	h.ok(err)
	e, err := h.Create(h.ctx, keyA, done)
	h.ok(err)
	equal(h, "the entry", e, entry{
		Key: keyA, Machine: done, Created: now(), Updated: now(), Finished: now(), Retention: time.Minute, Expires: now().Add(time.Minute),
		Visits: []visit{{State: job.JobStateDone, Since: now(), Version: 4}},
	})
	h.ok(errOf(h.CreateWith(h.ctx, keyB, done, store.Policy{Capacity: 1})))
	h.holds("b")
	pass(time.Minute)
	h.holds()

	h.create(keyA, data{})
	h.is(errOf(h.CreateWith(h.ctx, keyB, done, store.Policy{Capacity: 1})), store.ErrFull)
}

func expiredKeyIsFree(h *harness) {
	for range 10 {
		h.create(keyA, data{}, finish)
		h.recorded(keyA, "finish")
		time.Sleep(time.Second)
	}
}
