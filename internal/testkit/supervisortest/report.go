package supervisortest

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor"
)

var reportTests = []test{
	{"B3 progress is unknown until reported and 1000 on completion", progress},
	{"B3 progress is 0 to 1000 and a message at most 4096 bytes", progressLimits},
	{"B3 a report that races a cancel succeeds and one after the end is refused", lateReports},
	{"B3 a task may finish with a status message", finalMessage},
	{"B3 a watcher is woken by a report and by the end", watching},
	{"B4 an action name is 1 to 128 bytes", actionNames},
	{"B4 ids are never reused", freshIDs},
	{"B4 only a finished task can be forgotten", forgetting},
	{"B4 listing is by cursor with 1 to 100 a page", listing},
	{"B4 a task has a compact JSON form", compactJSON},
}

// polled returns a task's JSON form, with its id as X.
func (w *world) polled(id string) string {
	w.Helper()
	text, err := json.Marshal(w.get(id).Summary())
	w.ok(err)
	return strings.ReplaceAll(string(text), id, "X")
}

func progress(w *world) {
	w.start(options{})
	p := w.puppet(job)
	w.ok(p.SetMessage("looking"))
	w.mentions(w.polled(p.id), `"progress":null,"message":"looking"`)
	w.ok(p.Report(0, "starting"))
	w.mentions(w.polled(p.id), `"progress":0,"message":"starting"`)
	w.ok(p.Report(400, "copying"))
	w.ok(p.SetMessage("still copying"))
	w.pass(lease) // renewals keep both
	w.mentions(w.polled(p.id), `"progress":400,"message":"still copying"`)
	p.finish(returning("1"))
	w.mentions(w.polled(p.id), `"progress":1000`)
	w.mentions(w.polled(w.execute(job, returning("1")).ID), `"progress":1000`)
}

func progressLimits(w *world) {
	w.start(options{})
	p := w.puppet(job)
	longest := strings.Repeat("é", 2048)
	w.ok(p.Report(1000, longest))
	before := w.get(p.id)
	same(w, "the message", before.Message, longest)
	w.is(p.Report(-1, ""), supervisor.ErrInvalid, "between 0 and 1000")
	w.is(p.Report(1001, ""), supervisor.ErrInvalid, "between 0 and 1000")
	w.is(p.Report(1, longest+"x"), supervisor.ErrInvalid, "4096 bytes")
	w.is(p.SetMessage(longest+"x"), supervisor.ErrInvalid, "4096 bytes")
	w.is(p.SetMessage("\xff"), supervisor.ErrInvalid, "UTF-8")
	w.unchanged(before)
}

func lateReports(w *world) {
	w.start(options{})
	p := w.puppet(job)
	w.cancel(p.id)
	w.pass(0)
	w.ok(p.Report(900, "cleaning up"))
	got := w.get(p.id)
	same(w, "the state", got.State, generated.TaskStateCancelling)
	same(w, "the progress", got.Progress, 900)

	w.pass(grace)
	ended := w.get(p.id)
	w.faulted(ended, generated.FaultKindCancelled)
	w.is(p.Report(950, "nearly"), supervisor.ErrFinished)
	w.is(p.SetMessage("nearly"), supervisor.ErrFinished)
	w.unchanged(ended)
}

func finalMessage(w *world) {
	w.start(options{})
	p := w.puppet(job)
	w.ok(p.SetMessage("3 files copied"))
	p.finish(returning("3"))
	got := w.get(p.id)
	w.completed(got, "3")
	same(w, "the status message", got.StatusMessage(), "3 files copied")
}

func watching(w *world) {
	w.start(options{})
	p := w.puppet(job)
	seen := w.get(p.id)
	watch := func() (task, error) { return w.sup.Watch(w.ctx, p.id, seen.Version) }
	next := later(watch)
	w.ok(p.Report(5, ""))
	seen = w.must(next())
	same(w, "the progress", seen.Progress, 5)
	next = later(watch)
	p.finish(failing(errors.New("no")))
	seen = w.must(next())
	w.faulted(seen, generated.FaultKindFailed)
	same(w, "a watch on a finished task", w.must(watch()), seen)
}

func actionNames(w *world) {
	w.start(options{})
	for _, action := range []string{"", strings.Repeat("x", 129), strings.Repeat("é", 65)} {
		w.is(errOf(w.sup.Submit(w.ctx, request{Action: action})), supervisor.ErrInvalid, "action", "1 to 128")
		w.is(errOf(w.sup.Go(w.ctx, request{Action: action}, w.forbidden)), supervisor.ErrInvalid, "action")
	}
	same(w, "the tasks", w.ids(w.sup.Scope), nil)
	for _, action := range []string{"x", strings.Repeat("é", 64), "'; DROP TABLE fsm_task; --\x00\n"} {
		same(w, "the action", w.get(w.submit(request{Action: action}).ID).Action, action)
	}
}

func freshIDs(w *world) {
	// With room for one, each task takes the place of the last.
	replicas := []*supervisor.Supervisor{w.start(options{Capacity: 1}), w.start(options{Capacity: 1})}
	seen := map[string]bool{}
	for i := range 40 {
		id := w.must(replicas[i%2].Submit(w.ctx, job)).ID
		same(w, "whether the id was used before", seen[id], false)
		seen[id] = true
		w.cancel(id)
		if i%3 == 0 {
			w.ok(w.sup.Forget(w.ctx, id))
		}
	}
}

func forgetting(w *world) {
	w.start(options{})
	for _, live := range []task{w.submit(job), w.get(w.puppet(job).id), w.cancel(w.puppet(job).id)} {
		w.is(w.sup.Forget(w.ctx, live.ID), supervisor.ErrNotFinished)
		w.unchanged(live)
	}
	id := w.execute(job, returning("1")).ID
	w.ok(w.sup.Forget(w.ctx, id))
	w.is(errOf(w.sup.Get(w.ctx, id)), supervisor.ErrNotFound)
	w.is(w.sup.Forget(w.ctx, id), supervisor.ErrNotFound)
}

func listing(w *world) {
	w.start(options{})
	var all []string
	for range 101 {
		all = append(all, w.submit(job).ID)
	}
	for limit, size := range map[int]int{0: 100, 1: 1, 40: 40, 100: 100} {
		query := supervisor.Query{Limit: limit}
		for want := range slices.Chunk(all, size) {
			page, err := w.sup.List(w.ctx, query)
			w.ok(err)
			same(w, "the page", idsOf(page.Tasks...), want)
			query.Cursor = page.Next
		}
		same(w, "the last cursor", query.Cursor, "")
	}
	for _, limit := range []int{-1, 101} {
		w.is(errOf(w.sup.List(w.ctx, supervisor.Query{Limit: limit})), supervisor.ErrInvalid, "page size", "1 to 100")
	}
	w.is(errOf(w.sup.List(w.ctx, supervisor.Query{Cursor: "nonsense"})), supervisor.ErrInvalid, "cursor")

	cancelled := w.cancel(all[7])
	page, err := w.sup.List(w.ctx, supervisor.Query{States: []generated.TaskState{generated.TaskStateFaulted}})
	w.ok(err)
	same(w, "the faulted tasks", page, supervisor.Page{Tasks: []task{cancelled}})
}

func compactJSON(w *world) {
	w.start(options{})
	p := w.puppet(request{Action: "job", Payload: raw(`"secret"`), PollInterval: 1500 * time.Microsecond})
	same(w, "working", w.polled(p.id), `{"id":"X","action":"job","status":"working","progress":null,"poll_ms":2}`)
	w.ok(p.Report(250, "asking"))
	asked := p.ask(w.ctx, "round 1", "a")
	same(w, "asking", w.polled(p.id), `{"id":"X","action":"job","status":"input_required","progress":250,"message":"asking",`+
		`"questions":{"a":{"ask":"why?"}},"input_state":"round 1","poll_ms":2}`)
	w.must(w.sup.Answer(w.ctx, p.id, inputs{"a": raw("1")}))
	w.ok(errOf(asked()))
	p.finish(returning(`{"n": 1}`))
	same(w, "completed", w.polled(p.id), `{"id":"X","action":"job","status":"completed","progress":1000,"message":"asking","result":{"n":1}}`)

	failed := w.execute(job, failing(&supervisor.Fault{Message: "no", Detail: raw("7")}))
	same(w, "failed", w.polled(failed.ID), `{"id":"X","action":"job","status":"failed","progress":null,"message":"no",`+
		`"fault":{"kind":"failed","message":"no","detail":7}}`)
}
