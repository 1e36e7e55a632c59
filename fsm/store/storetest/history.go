package storetest

import (
	"encoding/json"
	"math"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storetest/internal/job"
)

var historyCases = []testCase{
	{name: "history has every move and replays", run: historyReplays, history: true},
	{name: "awkward values come back exactly", run: awkwardValues, history: true},
	{name: "an event is applied as it decodes", run: appliedAsDecoded, history: true},
	{name: "what cannot be encoded is refused", run: unencodable, history: true},
}

func historyReplays(h *harness) {
	initial, err := job.RestoreJob(job.JobStateRunning, 7, data{Lease: time.Minute})
	h.ok(err)
	h.ok(errOf(h.Create(h.ctx, keyA, initial)))
	created := now()
	pass(time.Second)
	h.fire(keyA, &job.JobEventAdd{N: 5})
	pass(2 * time.Minute)

	history, err := h.History(h.ctx, keyA)
	h.ok(err)
	lost := history.Records[len(history.Records)-1]
	equal(h, "the states left and entered", [][]string{lost.Exited(), lost.Entered()}, [][]string{{"running", "active"}, {"failed"}})
	equal(h, "the history", history, store.History[job.Job, job.JobEvent]{
		Initial: initial,
		Created: created,
		Records: []store.Record[job.JobEvent]{
			{Version: 8, Event: job.JobEventAdd{N: 5}, At: created.Add(time.Second), EventName: "add"},
			{Version: 9, Event: job.JobEventLose{}, At: created.Add(time.Minute), EventName: "lose", Timeout: true, Path: lost.Path},
		},
	})
	replayed, err := job.JobMachine.Replay(history.Initial, history.Events()...)
	h.ok(err)
	equal(h, "the replay", replayed, h.get(keyA).Machine)
	h.ok(h.Verify(h.ctx, keyA))
}

func awkwardValues(h *harness) {
	note := "a NUL \x00, <&>, \u2028, '\"\\ and 😀"
	payload := json.RawMessage(`{"z":123456789012345678901234567890,"a":1.10,"a":1e999,"nul":"\u0000<\ud800"}`)
	h.create(keyA, data{Count: math.MaxInt, Note: note, Payload: payload})
	h.create(keyB, data{Count: math.MaxInt}, job.JobEventAnnotate{Note: note, Payload: payload})
	for _, k := range []store.Key{keyA, keyB} {
		equal(h, "the data", h.get(k).Machine.Data(), data{Count: math.MaxInt, Note: note, Payload: payload})
		h.ok(h.Verify(h.ctx, k))
	}
}

func appliedAsDecoded(h *harness) {
	created := h.create(keyA, data{Cache: "not saved"})
	equal(h, "the data created", created.Machine.Data(), data{})

	moved := h.fire(keyA, job.JobEventAnnotate{Payload: json.RawMessage(`[ 1 ]`)})
	equal(h, "the data", moved.Machine.Data(), data{Payload: json.RawMessage(`[1]`)})
	equal(h, "the entry", h.get(keyA), moved)

	moved = h.fire(keyA, job.JobEventRemember{Cache: "not saved"})
	equal(h, "the data", moved.Machine.Data(), data{Payload: json.RawMessage(`[1]`)})
	h.recorded(keyA, "annotate", "remember")
}

func unencodable(h *harness) {
	before := h.create(keyA, data{})
	for _, payload := range []json.RawMessage{[]byte(`{`), []byte("\"\xff\"")} {
		h.is(errOf(h.Fire(h.ctx, keyA, job.JobEventAnnotate{Payload: payload})), fsm.ErrInvalid)
		h.is(errOf(h.Create(h.ctx, keyB, h.job(data{Payload: payload}))), fsm.ErrInvalid)
	}
	h.is(errOf(h.Fire(h.ctx, keyA, job.JobEventAnnotate{Note: "\xff"})), fsm.ErrInvalid)
	h.is(errOf(h.Create(h.ctx, keyB, h.job(data{Note: "\xff"}))), fsm.ErrInvalid)
	equal(h, "the entries", h.list(query{AllNamespaces: true}), []entry{before})
	h.recorded(keyA)
}
