package supervisortest

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor"
)

var outageTests = []test{
	{"an outage shorter than the lease costs no task", briefOutage},
	{"a result is delivered after an outage", resultInOutage},
	{"a result that cannot be delivered within the lease is lost", undeliveredResult},
	{"a commit whose reply is lost neither repeats nor fails the handler", lostReply},
	{"an ask whose reply is lost is asked once and gets its answers", lostAskReply},
	{"a report whose reply is lost is not undone by a renewal", lostReportReply},
}

func briefOutage(w *world) {
	runner, link := w.linked(options{})
	p := w.puppetIn(runner.Scope, job)
	asked := p.ask(w.ctx, "", "a")
	link.down.Store(true)
	w.is(p.Report(1, ""), supervisor.ErrBackend)
	w.concealed()
	w.ok(p.Checkpoint())
	w.answer(p.id, inputs{"a": raw("1")})
	w.pass(lease - 2*time.Second)
	link.down.Store(false)
	w.answered(asked, inputs{"a": raw("1")})
	w.pass(lease)
	p.finish(returning("1"))
	w.completed(w.get(p.id), "1")
}

func resultInOutage(w *world) {
	runner, link := w.linked(options{})
	p := w.puppetIn(runner.Scope, job)
	link.down.Store(true)
	p.finish(returning("1"))
	w.pass(lease / 2)
	link.down.Store(false)
	w.completed(w.must(w.sup.Wait(w.ctx, p.id)), "1")
}

func undeliveredResult(w *world) {
	runner, link := w.linked(options{})
	p := w.puppetIn(runner.Scope, job)
	link.down.Store(true)
	p.finish(returning("1"))
	w.pass(lease)
	w.faulted(w.get(p.id), generated.FaultKindLost)
	w.gaveUp()
}

func lostReply(w *world) {
	runner, link := w.linked(options{})
	for _, event := range []string{"await_reply", "complete"} {
		link.garbled.Store(&event)
		var runs atomic.Int32
		w.completed(w.must(runner.Execute(w.ctx, w.submit(job).ID, func(context.Context, *supervisor.Run) (raw, error) {
			runs.Add(1)
			return raw("1"), nil
		})), "1")
		w.pass(0)
		same(w, "the runs", runs.Load(), 1)
		same(w, "the reply that was yet to be lost", link.garbled.Load(), nil)
	}
}

func lostAskReply(w *world) {
	runner, link := w.linked(options{})
	p := w.puppetIn(runner.Scope, job)
	link.garbled.Store(new("ask"))
	asked := p.ask(w.ctx, "", "a", "b")
	w.answer(p.id, inputs{"a": raw("1")}) // before the second try
	w.pass(notice)
	same(w, "the questions", w.get(p.id).Questions, questions("b"))
	w.answer(p.id, inputs{"b": raw("2")})
	w.answered(asked, inputs{"a": raw("1"), "b": raw("2")})
}

func lostReportReply(w *world) {
	runner, link := w.linked(options{})
	p := w.puppetIn(runner.Scope, job)
	link.garbled.Store(new("report"))
	w.is(p.Report(1, "committed"), supervisor.ErrBackend)
	w.concealed()
	w.pass(2 * lease)
	got := w.get(p.id)
	same(w, "the state", got.State, generated.TaskStateInReply)
	same(w, "the message", got.Message, "committed")
}
