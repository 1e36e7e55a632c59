package supervisortest

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor"
)

var limitTests = []test{
	{"payload and result are limited to 1 MiB by default", defaultSizes},
	{"a request past a limit is refused and stores nothing", badRequests},
	{"a bad namespace or a negative option fails every call", badSettings},
	{"a result that is too large or not JSON faults its task", badResults},
	{"JSON is taken to 512 levels and refused past them, wherever it is given", deepJSON},
	{"any error text and detail can fault a task", badFaults},
	{"questions and launch tokens past a limit change nothing", badQuestions},
	{"a task asks at most 1024 questions", tooManyKeys},
	{"one bad answer keeps the others from being taken", badAnswers},
	{"the answers to one ask share one limit", pilingAnswers},
	{"a context that ends during an answer leaves none half taken", interruptedAnswer},
	{"slices and maps are copied on the way in and out", copying},
}

// sized returns a JSON string of n bytes.
func sized(n int) string { return `"` + strings.Repeat("x", n-2) + `"` }

func numbered(from, n int) (keys []string) {
	for i := range n {
		keys = append(keys, strconv.Itoa(from+i))
	}
	return keys
}

func defaultSizes(w *world) {
	w.start(options{})
	const limit = 1 << 20
	w.completed(w.execute(request{Action: "job", Payload: raw(sized(limit))}, returning(sized(limit))), sized(limit))
	w.is(errOf(w.sup.Submit(w.ctx, request{Action: "job", Payload: raw(sized(limit + 1))})), supervisor.ErrInvalid, "1048576")
	w.faulted(w.execute(job, returning(sized(limit+1))), generated.FaultKindFailed)
}

func badRequests(w *world) {
	w.start(options{MaxPayload: 100, Capacity: 1})
	finished := w.execute(job, returning("1"))
	for words, r := range map[string]request{
		"action is not UTF-8":                         {Action: "\xff"},
		"objective has 4097 bytes":                    {Action: "job", Objective: strings.Repeat("x", 4097)},
		"payload has 101 bytes, and the limit is 100": {Action: "job", Payload: raw(sized(101))},
		"payload is not JSON":                         {Action: "job", Payload: raw(`{"a":`)},
		"it is not UTF-8":                             {Action: "job", Payload: raw("\"\xff\"")},
		"Request.Retention is negative":               {Action: "job", Retention: -1},
		"Request.TTL is negative":                     {Action: "job", TTL: -1},
		"Request.PollInterval is negative":            {Action: "job", PollInterval: -1},
	} {
		w.is(errOf(w.sup.Submit(w.ctx, r)), supervisor.ErrInvalid, words)
		w.is(errOf(w.sup.Go(w.ctx, r, w.forbidden)), supervisor.ErrInvalid, words)
	}
	w.is(errOf(w.sup.Go(w.ctx, job, nil)), supervisor.ErrInvalid, "handler is nil")
	ended, cancel := context.WithCancel(w.ctx)
	cancel()
	same(w, "the error", errOf(w.sup.Go(ended, job, w.forbidden)), context.Canceled)
	same(w, "the tasks", w.ids(w.sup.Scope), idsOf(finished))

	runnable := w.submit(request{Action: "job", Payload: raw(sized(100))})
	w.is(errOf(w.sup.Execute(w.ctx, runnable.ID, nil)), supervisor.ErrInvalid, "handler is nil")
	same(w, "the error", errOf(w.sup.Execute(ended, runnable.ID, w.forbidden)), context.Canceled)
	w.unchanged(runnable)
}

func badSettings(w *world) {
	w.start(options{})
	for _, namespace := range []string{"", "a\x00b", "\xff", strings.Repeat("n", 513)} {
		for _, err := range w.everyError(w.sup.In(namespace), unknownID) {
			w.is(err, supervisor.ErrInvalid, "namespace")
		}
	}
	for name, o := range map[string]options{
		"Capacity": {Capacity: -1}, "NamespaceCapacity": {NamespaceCapacity: -1}, "MaxPayload": {MaxPayload: -1},
		"MaxResult": {MaxResult: -1}, "Retention": {Retention: -1}, "TTL": {TTL: -1},
		"PollInterval": {PollInterval: -1}, "Grace": {Grace: -1}, "Lease": {Lease: -1},
	} {
		o.Store = w.store
		for _, err := range w.everyError(w.start(o).Scope, unknownID) {
			w.is(err, supervisor.ErrInvalid, "Options."+name+" is negative")
		}
	}
}

func badResults(w *world) {
	w.start(options{MaxResult: 100})
	w.completed(w.execute(job, returning(sized(100))), sized(100))
	for result, words := range map[string]string{
		sized(101): "the result has 101 bytes, and the limit is 100",
		"done":     "the result is not JSON",
		"1 2":      "the result is not JSON",
		" ":        "the result is not JSON",
		"\"\xff\"": "not UTF-8",
	} {
		got := w.execute(job, returning(result))
		w.faulted(got, generated.FaultKindFailed)
		w.mentions(got.Fault.Message, words)
	}
}

func deepJSON(w *world) {
	w.start(options{})
	// Brackets in a string are text, also after an escape.
	nested := func(depth int) string {
		return strings.Repeat("[", depth-1) + `{"\\":"\"[{"}` + strings.Repeat("]", depth-1)
	}
	const words = "the limit is 512 levels"
	deepest := raw(nested(512))
	p := w.puppet(request{Action: "job", Payload: deepest})
	asked := later(func() (inputs, error) { return p.Ask(w.ctx, inputs{"a": deepest, "b": deepest}, "") })
	before := w.get(p.id)
	for _, depth := range []int{513, 9999, 10001} {
		deep := raw(nested(depth))
		w.is(errOf(w.sup.Submit(w.ctx, request{Action: "job", Payload: deep})), supervisor.ErrInvalid, words)
		w.is(errOf(p.Ask(w.ctx, inputs{"c": deep}, "")), supervisor.ErrInvalid, words)
		w.is(errOf(w.sup.Answer(w.ctx, p.id, inputs{"a": raw("1"), "b": deep})), supervisor.ErrInvalid, words)
		w.unchanged(before)
		for _, handler := range []supervisor.Handler{returning(string(deep)), failing(&supervisor.Fault{Detail: deep})} {
			got := w.execute(job, handler)
			w.faulted(got, generated.FaultKindFailed)
			w.mentions(got.Fault.Message, words)
		}
	}
	w.submit(request{Action: "job", Payload: deepest})
	w.answer(p.id, inputs{"a": deepest, "b": deepest})
	w.answered(asked, inputs{"a": deepest, "b": deepest})
	p.finish(returning(string(deepest)))
	w.completed(w.get(p.id), string(deepest))
}

func badFaults(w *world) {
	w.start(options{MaxResult: 100})
	for _, c := range []struct {
		err   error
		words string
	}{
		{errors.New("x" + strings.Repeat("é", 4096)), "xéé"},
		{errors.New("bad \xff\x00 bytes"), "bad \uFFFD\x00 bytes"},
		{&supervisor.Fault{Message: "no", Detail: raw("{")}, "no (the detail is not JSON"},
		{&supervisor.Fault{Message: "no", Detail: raw(sized(101))}, "no (the detail has 101 bytes"},
	} {
		got := w.execute(job, failing(c.err))
		w.faulted(got, generated.FaultKindFailed)
		message := got.Fault.Message
		w.mentions(message, c.words)
		same(w, "whether the message is text within the limit", len(message) <= 4096 && utf8.ValidString(message), true)
		same(w, "the detail", got.Fault.Detail, nil)
	}
}

func badQuestions(w *world) {
	w.start(options{MaxPayload: 1000})
	p := w.puppet(job)
	before := w.get(p.id)
	for words, asked := range map[string]inputs{
		"there are 0 questions":           nil,
		"there are 65 questions":          questions(numbered(0, 65)...),
		"key of a question has 0 bytes":   questions("a", ""),
		"key of a question has 129 bytes": questions(strings.Repeat("k", 129)),
		"key of a question is not UTF-8":  questions("\xff"),
		`question "a" is empty`:           {"a": nil},
		`question "a" is not JSON`:        {"a": raw("why?")},
		"questions have 1001 bytes":       {"a": raw(sized(500)), "b": raw(sized(501))},
	} {
		w.is(errOf(p.Ask(w.ctx, asked, "")), supervisor.ErrInvalid, words)
	}
	w.is(errOf(p.Ask(w.ctx, questions("a"), sized(1001))), supervisor.ErrInvalid, "state has 1001 bytes")
	w.is(p.Launched(""), supervisor.ErrInvalid, "launch token", "1 to 4096")
	w.is(p.Launched(sized(4097)), supervisor.ErrInvalid, "launch token has 4097 bytes")
	w.unchanged(before)
}

func tooManyKeys(w *world) {
	w.start(options{})
	p := w.puppet(job)
	for round := range 16 {
		ctx, withdraw := context.WithCancel(w.ctx)
		asked := p.ask(ctx, "", numbered(round*64, 64)...)
		withdraw()
		same(w, "the error", errOf(asked()), context.Canceled)
	}
	before := w.get(p.id)
	w.is(errOf(p.Ask(w.ctx, questions("one more"), "")), supervisor.ErrInvalid, "the limit is 1024")
	w.unchanged(before)
}

func badAnswers(w *world) {
	w.start(options{MaxPayload: 100})
	p := w.puppet(job)
	p.ask(w.ctx, "", "a", "b")
	before := w.get(p.id)
	for words, bad := range map[string]raw{
		`answer "b" is empty`:    nil,
		`answer "b" is not JSON`: raw("yes"),
		"answers have 101 bytes": raw(sized(100)),
	} {
		w.is(errOf(w.sup.Answer(w.ctx, p.id, inputs{"a": raw("1"), "b": bad})), supervisor.ErrInvalid, words)
	}
	w.unchanged(before)
}

func pilingAnswers(w *world) {
	w.start(options{MaxPayload: 100})
	p := w.puppet(job)
	asked := p.ask(w.ctx, "", "a", "b", "c")
	before := w.answer(p.id, inputs{"a": raw(sized(60))})
	w.is(errOf(w.sup.Answer(w.ctx, p.id, inputs{"b": raw("1"), "c": raw(sized(40))})), supervisor.ErrInvalid, "101 bytes", "limit is 100")
	w.unchanged(before)
	all := inputs{"a": raw(sized(60)), "b": raw("1"), "c": raw(sized(39))}
	w.answer(p.id, all) // a repeat is not counted twice
	w.answered(asked, all)

	asked = p.ask(w.ctx, "", "d")
	w.answer(p.id, inputs{"d": raw(sized(100))})
	w.answered(asked, inputs{"d": raw(sized(100))})
}

func interruptedAnswer(w *world) {
	w.start(options{})
	p := w.puppet(job)
	asked := p.ask(w.ctx, "", "a", "b")
	ctx, cancel := context.WithCancel(w.ctx)
	defer cancel()
	w.store.OnMove(func(context.Context, store.Key, generated.TaskMove) { cancel() })
	all := inputs{"a": raw("1"), "b": raw("2")}
	w.must(w.sup.Answer(ctx, p.id, all))
	w.answered(asked, all)
}

func copying(w *world) {
	w.start(options{})
	payload := raw("1")
	submitted := w.submit(request{Action: "job", Payload: payload})
	payload[0], submitted.Payload[0] = '0', '0'
	same(w, "the payload", w.get(submitted.ID).Payload, raw("1"))

	p := w.puppet(request{Action: "job", Payload: raw("1")})
	p.Task().Payload[0] = '0'
	same(w, "the handler's payload", p.Task().Payload, raw("1"))

	given := inputs{"a": raw("1"), "b": raw("1")}
	asked := later(func() (inputs, error) { return p.Ask(w.ctx, given, "") })
	for _, shared := range []inputs{given, w.get(p.id).Questions} {
		shared["a"][0] = '0'
		delete(shared, "b")
	}
	same(w, "the questions", w.get(p.id).Questions, inputs{"a": raw("1"), "b": raw("1")})

	answer := raw("1")
	w.answer(p.id, inputs{"a": answer})
	answer[0] = '2'
	w.answer(p.id, inputs{"b": answer})
	got, err := asked()
	w.ok(err)
	same(w, "the answers", got, inputs{"a": raw("1"), "b": raw("2")})
	got["a"][0] = '0'
	same(w, "the stored answer", w.stored(p.Task()).Data().Answers[0].Value, raw("1"))

	result := raw("1")
	p.finish(func(context.Context, *supervisor.Run) (raw, error) { return result, nil })
	result[0], w.get(p.id).Result[0] = '0', '0'
	w.completed(w.get(p.id), "1")
}
