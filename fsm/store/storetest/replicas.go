package storetest

import (
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storetest/internal/job"
)

var replicaCases = []testCase{
	{name: "replicas check a move against each other's", run: replicasAgree, shared: true},
	{name: "replicas lose none of each other's moves", run: func(h *harness) { raceMoves(h, h.replica()) }, shared: true},
	{name: "replicas share a capacity", run: func(h *harness) { raceForRoom(h, h.replica()) }, shared: true},
	{name: "Wait sees a replica's moves", run: waitSeesReplica, shared: true},
	{name: "Wait does not take a successor for its entry", run: waitSeesReplicaRemove, shared: true},
	{name: "a timeout fires once among replicas", run: timeoutOnceAmongReplicas, shared: true},
	{name: "a replica fires the timeouts of one that is gone", run: replicaTakesOver, shared: true},
	{name: "deadlines survive a restart", run: deadlinesSurviveRestart, shared: true},
	{name: "an entry's policy holds in every replica", run: policyTravels, shared: true},
}

func replicasAgree(h *harness) {
	other := h.replica()
	here, there := h.moves(), other.moves()
	equal(h, "the entry", h.create(keyA, data{}), other.get(keyA))
	h.fire(keyA, start)
	h.is(errOf(other.Fire(h.ctx, keyA, start)), fsm.ErrIllegal)
	other.fire(keyA, finish)
	pass(time.Second)
	here.expect(h, "start")
	there.expect(h, "finish")
}

func waitSeesReplica(h *harness) {
	other := h.replica()
	h.create(keyA, data{})
	result := h.wait(h.ctx, keyA, job.Job.IsFinal)
	other.fire(keyA, start)
	pass(time.Second)
	equal(h, "results so far", len(result), 0)
	finished := other.fire(keyA, finish)
	pass(time.Second)
	equal(h, "the result", h.ready(result), waited{entry: finished})
}

func waitSeesReplicaRemove(h *harness) {
	other := h.replica()
	h.create(keyA, data{}, finish)
	result := h.wait(h.ctx, keyA, func(m job.Job) bool { return m.In(job.JobStateRunning) })
	pass(time.Second)
	h.ok(other.Delete(h.ctx, keyA))
	other.create(keyA, data{}, addOne, start)
	pass(time.Second)
	h.is(h.ready(result).err, store.ErrNotFound)
}

func timeoutOnceAmongReplicas(h *harness) {
	const entries, ticks = 10, 3
	stores := []*harness{h, h.replica(), h.replica()}
	for i := range entries {
		stores[i%len(stores)].create(numbered(i), data{Lease: 10 * time.Second}, job.JobEventWind{})
	}
	var records []*recorder[string]
	for _, s := range stores {
		records = append(records, s.moves())
	}
	pass(ticks*10*time.Second + 5*time.Second)
	hooks := 0
	for _, r := range records {
		hooks += len(r.take())
	}
	equal(h, "hooks run", hooks, entries*ticks)
	for i := range entries {
		h.recorded(numbered(i), "wind", "tick", "tick", "tick")
	}
}

func replicaTakesOver(h *harness) {
	other := h.replica()
	pass(time.Second)
	h.create(keyA, data{Lease: 10 * time.Second}, start)
	h.ok(h.Close())
	moves := other.moves()
	pass(10 * time.Second)
	moves.expect(h, "lose")
}

func deadlinesSurviveRestart(h *harness) {
	created := h.create(keyA, data{Lease: 10 * time.Second}, start).Created
	h.create(keyB, data{Lease: 20 * time.Second}, job.JobEventWind{})
	pass(4 * time.Second)
	h.ok(h.Close())

	pass(2 * time.Second)
	h = h.replica()
	pass(5 * time.Second)
	h.lists(query{Namespace: "tenant", States: []job.JobState{job.JobStateFailed}}, "a")
	equal(h, "the end", h.get(keyA).Finished, created.Add(10*time.Second))
	h.ok(h.Close())

	// Three periods are missed. The timeout fires once, and runs on from then.
	pass(time.Minute)
	h = h.replica()
	pass(0)
	ticking := h.list(query{Namespace: "tenant", States: []job.JobState{job.JobStateTicking}})[0]
	equal(h, "the deadlines", ticking.Deadlines, []fsm.Deadline[job.JobState]{{State: job.JobStateTicking, At: now().Add(20 * time.Second), Name: "tick"}})
	h.recorded(keyB, "wind", "tick")
}

func policyTravels(h *harness) {
	other := h.replica()
	h.createWith(keyA, data{}, store.Policy{Retention: time.Minute, NoEvict: true})
	h.ok(h.Close())
	other.fire(keyA, finish)
	other.refuses(keyB, store.Policy{Capacity: 1})
	pass(time.Minute)
	other.gone(keyA)
}
