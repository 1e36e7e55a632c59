package supervisortest

import (
	"context"
	"time"

	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor"
)

var registryTests = []test{
	{"a result can be read again and again for five minutes after the finish", defaultRetention},
	{"retention, time to live and poll interval are set per task and may be unlimited", perTaskTimes},
	{"the task that finished longest ago makes way for a new one", eviction},
	{"tasks that are kept for their whole retention keep a new one out", noEviction},
	{"a table full of live tasks refuses clearly", fullOfLiveTasks},
	{"the limit per namespace keeps one caller from filling the table", namespaceCapacity},
	{"a canceller gets the token of a launch that the cancel overtook", cancelDuringLaunch},
	{"a launch token is set once and outlasts its task", launchToken},
	{"a canceller learns that there never was a launch", noLaunch},
	{"reports and results from anyone but the executor are refused", onlyTheExecutor},
	{"tasks can be listed by action, within their namespace and states", listByAction},
}

func listByAction(w *world) {
	w.start(options{})
	export := request{Action: "export"}
	waiting, finished := w.submit(export), w.execute(export, returning("1"))
	w.submit(job)
	w.must(w.sup.In("other").Submit(w.ctx, export))
	list := func(query supervisor.Query) []string {
		page, err := w.sup.List(w.ctx, query)
		w.ok(err)
		return idsOf(page.Tasks...)
	}
	same(w, "the exports", list(supervisor.Query{Action: "export"}), idsOf(waiting, finished))
	same(w, "those completed", list(supervisor.Query{Action: "export", States: []generated.TaskState{generated.TaskStateCompleted}}), idsOf(finished))
	same(w, "the imports", list(supervisor.Query{Action: "import"}), nil)
	w.is(errOf(w.sup.List(w.ctx, supervisor.Query{Action: "\xff"})), supervisor.ErrInvalid)
}

func defaultRetention(w *world) {
	w.start(options{})
	p := w.puppet(job)
	w.pass(time.Minute)
	p.finish(returning(`"kept"`))
	finished := w.get(p.id)
	w.completed(finished, `"kept"`)
	for _, wait := range []time.Duration{0, time.Minute, retention - time.Minute - instant} {
		w.pass(wait)
		w.unchanged(finished)
		same(w, "what Wait returned", w.must(w.sup.Wait(w.ctx, p.id)), finished)
	}
	w.pass(instant)
	w.is(errOf(w.sup.Get(w.ctx, p.id)), supervisor.ErrNotFound)
	same(w, "the tasks", w.ids(w.sup.Scope), nil)
}

func perTaskTimes(w *world) {
	w.start(options{Retention: 3 * time.Second, TTL: 4 * time.Second, PollInterval: 5 * time.Second})
	times := func(t task) [3]time.Duration { return [3]time.Duration{t.Retention, t.TTL, t.PollInterval} }
	same(w, "the defaults", times(w.submit(job)), [3]time.Duration{3 * time.Second, 4 * time.Second, 5 * time.Second})

	brief := w.submit(request{Action: "job", Retention: time.Second, TTL: 2 * time.Second, PollInterval: time.Minute})
	same(w, "the task's own", times(brief), [3]time.Duration{time.Second, 2 * time.Second, time.Minute})
	endless := request{Action: "job", Retention: supervisor.Forever, TTL: supervisor.Forever}
	live, finished := w.submit(endless), w.execute(endless, returning("1"))
	same(w, "no limits", times(finished), [3]time.Duration{supervisor.Forever, supervisor.Forever, 5 * time.Second})

	w.pass(2 * time.Second)
	w.faulted(w.get(brief.ID), generated.FaultKindExpired)
	w.pass(time.Second)
	w.is(errOf(w.sup.Get(w.ctx, brief.ID)), supervisor.ErrNotFound)
	w.pass(retention)
	same(w, "the tasks that are left", w.ids(w.sup.Scope), idsOf(live, finished))
	w.unchanged(live)
}

func eviction(w *world) {
	w.start(options{Capacity: 3})
	live, older := w.submit(job), w.submit(job)
	w.execute(job, returning("1"))
	w.pass(time.Second)
	w.cancel(older.ID)
	fourth := w.submit(job)
	same(w, "the tasks", w.ids(w.sup.Scope), idsOf(live, older, fourth))
	fifth := w.submit(job)
	same(w, "the tasks", w.ids(w.sup.Scope), idsOf(live, fourth, fifth))
}

func noEviction(w *world) {
	w.start(options{Capacity: 2})
	kept := []task{
		w.execute(request{Action: "job", NoEvict: true, Retention: time.Second}, returning("1")),
		w.must(w.start(options{NoEvict: true}).Go(w.ctx, job, returning("2"))),
	}
	w.pass(time.Second - instant)
	w.is(errOf(w.sup.Submit(w.ctx, job)), supervisor.ErrFull)
	same(w, "the tasks", w.ids(w.sup.Scope), idsOf(kept...))
	w.pass(instant)
	w.submit(job)
	w.completed(w.get(kept[1].ID), "2")
}

func fullOfLiveTasks(w *world) {
	w.start(options{Capacity: 3})
	p := w.puppet(job)
	live := []task{w.get(p.id), w.submit(job), w.cancel(w.puppet(job).id)}
	w.is(errOf(w.sup.Submit(w.ctx, job)), supervisor.ErrFull, "capacity is 3")
	w.is(errOf(w.sup.In("other").Go(w.ctx, job, w.forbidden)), supervisor.ErrFull)
	for _, t := range live {
		w.unchanged(t)
	}
	p.finish(returning("1"))
	w.submit(job)
}

func namespaceCapacity(w *world) {
	w.start(options{Capacity: 3, NamespaceCapacity: 2})
	finished := w.execute(job, returning("1"))
	greedy := w.sup.In("greedy")
	for range 5 { // it makes way for itself, and leaves others' results alone
		w.must(greedy.Cancel(w.ctx, w.must(greedy.Submit(w.ctx, job)).ID))
	}
	w.must(greedy.Submit(w.ctx, job))
	w.must(greedy.Submit(w.ctx, job))
	w.is(errOf(greedy.Submit(w.ctx, job)), supervisor.ErrFull, `"greedy"`, "capacity is 2")
	w.unchanged(finished)
	w.submit(job)
}

func (w *world) launchedAs(id, want string) {
	w.Helper()
	token, err := w.sup.WaitLaunch(w.ctx, id)
	w.ok(err)
	same(w, "the token", token, want)
}

func cancelDuringLaunch(w *world) {
	w.start(options{})
	p, other := w.puppet(job), w.puppet(job)
	canceller := w.start(options{})
	w.must(canceller.Cancel(w.ctx, p.id))
	waited := later(func() (string, error) { return canceller.WaitLaunch(w.ctx, p.id) })
	w.pass(notice)
	w.interrupted(p, generated.FaultKindCancelled)
	w.ok(other.Launched("pid 1"))
	w.ok(p.Launched("pid 2"))
	token, err := waited()
	w.ok(err)
	same(w, "the token", token, "pid 2")
	same(w, "the state", w.get(p.id).State, generated.TaskStateCancelling)
}

func launchToken(w *world) {
	w.start(options{})
	p := w.puppet(job)
	w.ok(p.Launched("first"))
	w.is(p.Launched("second"), supervisor.ErrInvalid, "already has a launch token")
	w.launchedAs(p.id, "first")
	w.cancel(p.id)
	p.finish(untilCancelled)
	w.faulted(w.get(p.id), generated.FaultKindCancelled)
	w.launchedAs(p.id, "first")
}

func noLaunch(w *world) {
	w.start(options{})
	w.is(errOf(w.sup.WaitLaunch(w.ctx, w.cancel(w.submit(job).ID).ID)), supervisor.ErrNoLaunch)

	p := w.puppet(job)
	w.cancel(p.id)
	w.is(errOf(w.sup.WaitLaunch(w.ctx, p.id)), supervisor.ErrNoLaunch)
	// The canceller has been told, so a launch this late is the handler's to stop.
	w.is(p.Launched("late"), supervisor.ErrFinished)
	w.is(errOf(w.sup.WaitLaunch(w.ctx, p.id)), supervisor.ErrNoLaunch)
}

// Only a Run can report, so the ways in for anyone else are to get a second one
// or to keep one past its time.
func onlyTheExecutor(w *world) {
	w.start(options{Capacity: 1})
	former := w.puppet(job)
	former.finish(returning(`"former"`))
	p := w.puppet(job) // in the place of the former task
	before := w.get(p.id)

	w.is(errOf(w.start(options{}).Execute(w.ctx, p.id, w.forbidden)), supervisor.ErrNotRunnable)
	w.refusesAll(former)
	w.unchanged(before)

	p.finish(returning(`"own"`))
	ended := w.get(p.id)
	w.completed(ended, `"own"`)
	w.refusesAll(p)
	w.unchanged(ended)
}

// refusesAll checks every method of a Run that is past its end.
func (w *world) refusesAll(p *puppet) {
	w.Helper()
	for _, err := range []error{
		p.Report(1, "stale"), p.SetMessage("stale"), p.Launched("stale"), p.Checkpoint(),
		errOf(p.Ask(w.ctx, questions("stale"), "")),
	} {
		w.is(err, supervisor.ErrFinished)
		w.is(err, context.Canceled)
	}
}
