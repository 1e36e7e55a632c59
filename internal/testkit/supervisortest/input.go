package supervisortest

import (
	"context"
	"encoding/hex"
	"errors"
	"strings"
	"time"

	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor"
)

var inputTests = []test{
	{"D1 a handler asks and blocks while the task shows its questions", asking},
	{"D1 concurrent asks take turns", concurrentAsks},
	{"D1 a cancel wakes a handler that waits for input", cancelWhileAsking},
	{"D2 answers come a few at a time and unknown or answered keys are skipped", partialAnswers},
	{"D2 answers to a task with no open question are skipped", idleAnswers},
	{"D2 a handler may withdraw its questions", withdrawing},
	{"D2 reusing a key is an error that changes nothing", reusedKey},
	{"D2 questions, answers and the state string are cleared at the end", clearedAtTheEnd},
	{"D3 a task expires at its time to live from creation and then retention starts", expiry},
	{"D3 expiry cancels a handler that waits for input", expiryWhileAsking},
	{"D4 ids are 128 random bits", randomIDs},
}

func (w *world) answer(id string, answers inputs) task {
	w.Helper()
	return w.must(w.sup.Answer(w.ctx, id, answers))
}

func (w *world) answered(join func() (inputs, error), want inputs) {
	w.Helper()
	got, err := join()
	w.ok(err)
	same(w, "the answers", got, want)
}

func asking(w *world) {
	w.start(options{})
	p := w.puppet(job)
	asked := p.ask(w.ctx, "opaque\x00state", "name", "age")
	w.pass(2 * lease)
	got := w.get(p.id)
	same(w, "the state", got.State, generated.TaskStateInReply)
	same(w, "the questions", got.Questions, questions("name", "age"))
	same(w, "the state string", got.InputState, "opaque\x00state")

	got = w.answer(p.id, inputs{"name": raw(` "Ann" `), "age": raw("null")})
	w.answered(asked, inputs{"name": raw(`"Ann"`), "age": raw("null")})
	same(w, "the status", got.Status(), supervisor.StatusWorking)
	same(w, "the questions", got.Questions, nil)
	same(w, "the state string", got.InputState, "")
}

func concurrentAsks(w *world) {
	w.start(options{})
	p := w.puppet(job)
	first, second := p.ask(w.ctx, "", "a"), p.ask(w.ctx, "", "b")
	impatient, giveUp := context.WithCancel(w.ctx)
	third := p.ask(impatient, "", "c")
	giveUp()
	w.is(errOf(third()), context.Canceled)

	same(w, "the questions", w.get(p.id).Questions, questions("a"))
	w.answer(p.id, inputs{"a": raw("1")})
	w.answered(first, inputs{"a": raw("1")})
	w.pass(0)
	same(w, "the questions", w.get(p.id).Questions, questions("b"))
	w.answer(p.id, inputs{"b": raw("2")})
	w.answered(second, inputs{"b": raw("2")})
}

func cancelWhileAsking(w *world) {
	w.start(options{})
	p := w.puppet(job)
	// Not the handler's context: Ask must wake whatever it was given.
	asked := p.ask(context.Background(), "state", "a")
	same(w, "the questions", w.cancel(p.id).Questions, nil)
	err := errOf(asked())
	w.is(err, context.Canceled)
	w.is(errOf(p.Ask(w.ctx, questions("b"), "")), context.Canceled)
	p.finish(failing(err))
	w.faulted(w.get(p.id), generated.FaultKindCancelled)
}

func partialAnswers(w *world) {
	w.start(options{})
	p := w.puppet(job)
	asked := p.ask(w.ctx, "state", "a", "b", "c")
	before := w.answer(p.id, inputs{"b": raw("2"), "unknown": raw("0")})
	same(w, "the open questions", before.Questions, questions("a", "c"))
	same(w, "the state string", before.InputState, "state")
	same(w, "the task", w.answer(p.id, inputs{"b": raw("0"), "unknown": raw("0")}), before)
	same(w, "the task", w.answer(p.id, nil), before)
	w.answer(p.id, inputs{"a": raw("1"), "b": raw("0"), "c": raw("3")})
	w.answered(asked, inputs{"a": raw("1"), "b": raw("2"), "c": raw("3")})
}

func idleAnswers(w *world) {
	w.start(options{})
	p := w.puppet(job)
	for _, before := range []task{w.submit(job), w.get(p.id), w.cancel(w.puppet(job).id), w.execute(job, returning("1"))} {
		same(w, "the task", w.answer(before.ID, inputs{"a": raw("0")}), before)
	}
	// An answer that came early is not kept for later.
	asked := p.ask(w.ctx, "", "a")
	w.answer(p.id, inputs{"a": raw("1")})
	w.answered(asked, inputs{"a": raw("1")})
}

func withdrawing(w *world) {
	w.start(options{})
	p := w.puppet(job)
	ctx, cancel := context.WithTimeout(p.ctx, time.Second)
	defer cancel()
	asked := p.ask(ctx, "state", "a", "b")
	w.answer(p.id, inputs{"a": raw("1")})
	got, err := asked()
	w.is(err, context.DeadlineExceeded)
	same(w, "the answers so far", got, inputs{"a": raw("1")})

	before := w.get(p.id)
	same(w, "the status", before.Status(), supervisor.StatusWorking)
	same(w, "the state string", before.InputState, "")
	same(w, "the task", w.answer(p.id, inputs{"b": raw("2")}), before)
	w.is(errOf(p.Ask(w.ctx, questions("b"), "")), supervisor.ErrInvalid, "twice")
	p.finish(returning("1"))
	w.completed(w.get(p.id), "1")
}

func reusedKey(w *world) {
	w.start(options{})
	p := w.puppet(job)
	round := func(key string) {
		asked := p.ask(w.ctx, "", key)
		w.answer(p.id, inputs{key: raw("1")})
		w.answered(asked, inputs{key: raw("1")})
	}
	round("a")
	round("b")
	before := w.get(p.id)
	w.is(errOf(p.Ask(w.ctx, questions("c", "a"), "")), supervisor.ErrInvalid, "key cannot be used twice")
	w.unchanged(before)
	round("c")
}

func clearedAtTheEnd(w *world) {
	w.start(options{})
	for _, end := range []func(*puppet){
		func(p *puppet) { p.finish(returning("1")) },
		func(p *puppet) { p.finish(failing(errors.New("no"))) },
		func(p *puppet) { w.cancel(p.id); p.finish(untilCancelled) },
		func(*puppet) { w.pass(time.Second) },
	} {
		p := w.puppet(request{Action: "job", TTL: time.Second})
		asked := p.ask(w.ctx, "secret state", "secret key", "other secret key")
		w.answer(p.id, inputs{"secret key": raw(`"secret answer"`)})
		end(p)
		w.is(errOf(asked()), context.Canceled)
		got := w.get(p.id)
		same(w, "whether it has finished", got.State.IsFinal(), true)
		same(w, "the questions", got.Questions, nil)
		data := w.stored(got).Data()
		if data.Questions != nil || data.Answers != nil || data.UsedKeys != nil || data.InputState != "" {
			w.Fatalf("the store still holds %+v", data)
		}
	}
}

func expiry(w *world) {
	w.start(options{})
	r := request{Action: "job", TTL: 8 * time.Second, Retention: 5 * time.Second, NotCancellable: true}
	unstarted, late, p := w.submit(r), w.submit(r), w.puppet(r)
	w.pass(5 * time.Second)
	w.must(w.sup.Start(w.ctx, late.ID, untilCancelled))
	w.ok(p.Report(1, "busy"))
	w.pass(3*time.Second - instant)
	w.ok(p.ctx.Err())
	w.pass(instant)
	w.interrupted(p, generated.FaultKindExpired) // with nobody having read it

	w.pass(5*time.Second - instant)
	ids := []string{unstarted.ID, late.ID, p.id}
	for _, id := range ids {
		got := w.get(id)
		w.faulted(got, generated.FaultKindExpired)
		same(w, "its life", got.Finished.Sub(got.Created), r.TTL)
	}
	w.pass(instant)
	same(w, "the tasks", w.ids(w.sup.Scope), nil)
}

func expiryWhileAsking(w *world) {
	w.start(options{})
	p := w.puppet(request{Action: "job", TTL: time.Second})
	err := errOf(p.Ask(context.Background(), questions("a"), ""))
	w.is(err, context.Canceled)
	w.isFault(err, generated.FaultKindExpired)
	w.interrupted(p, generated.FaultKindExpired)
	p.finish(failing(err))
	w.faulted(w.get(p.id), generated.FaultKindExpired)
}

// Fake time stands still, so an id that held a clock, a counter or a version
// would have bits that never change. Chance does that once in 2^56 runs.
func randomIDs(w *world) {
	w.start(options{})
	var ones, zeros [16]byte
	for range 64 {
		id := w.submit(job).ID
		bits, err := hex.DecodeString(id)
		w.ok(err)
		same(w, "the bytes in an id", len(bits), 16)
		same(w, "the id", id, strings.ToLower(id))
		for i, b := range bits {
			ones[i] |= b
			zeros[i] |= ^b
		}
	}
	same(w, "the bits that were ever 1", string(ones[:]), strings.Repeat("\xff", 16))
	same(w, "the bits that were ever 0", zeros, ones)
}
