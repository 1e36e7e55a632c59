package storetest

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storetest/internal/job"
)

var recordCases = []testCase{
	{name: "a record says who asked and why, also as JSON", run: recordHasRequest, history: true},
	{name: "Records reads a history a page at a time", run: recordPages, history: true},
	{name: "Records refuses a bad query", run: badRecordQuery, history: true},
	{name: "MaxHistory bounds a history, which still replays", run: boundedHistory, history: true},
	{name: "MaxHistory holds for moves that come together", run: boundedHistoryInBursts, history: true, policy: store.Policy{MaxHistory: 3}},
	{name: "an ID and a cursor outlast their record", run: outlastTrimming, history: true, policy: store.Policy{MaxHistory: 2}},
}

// records returns those of every page.
func (h *harness) records(k store.Key, q store.RecordQuery) (records []record) {
	h.Helper()
	for {
		page, err := h.Records(h.ctx, k, q)
		h.ok(err)
		if page.Next != "" && q.Limit != 0 && len(page.Records) != q.Limit || len(records) > 0 && len(page.Records) == 0 {
			h.Fatalf("a page of %d records, with the limit %d and the next cursor %q", len(page.Records), q.Limit, page.Next)
		}
		records = append(records, page.Records...)
		q.Cursor = page.Next
		if q.Cursor == "" {
			return records
		}
	}
}

func recordHasRequest(h *harness) {
	h.create(keyA, data{TTL: time.Second})
	request := options{ID: "r", Actor: `"ops" <é>`, Reason: strings.Repeat("\\\n", 2048)}
	h.fireWith(keyA, start, request)
	h.fire(keyA, addOne)
	pass(time.Second)

	records := h.records(keyA, store.RecordQuery{})
	equal(h, "the number of records", len(records), 3)
	r := records[0]
	equal(h, "the request", options{ID: r.ID, Actor: r.Actor, Reason: r.Reason}, request)
	equal(h, "the states left and entered", [][]string{r.Exited(), r.Entered(), records[1].Exited(), records[1].Entered()},
		[][]string{{"queued"}, {"active", "running"}, nil, nil})
	text, err := json.Marshal(records[1:])
	h.ok(err)
	equal(h, "the JSON", string(text), `[{"Version":2,"Event":{"n":1},"At":"2000-01-01T00:00:00Z","EventName":"add"},`+
		`{"Version":3,"Event":{},"At":"2000-01-01T00:00:01Z","EventName":"expire","Timeout":true}]`)
}

func recordPages(h *harness) {
	initial, err := job.RestoreJob(job.JobStateQueued, 40, data{})
	h.ok(err)
	h.ok(errOf(h.Create(h.ctx, keyA, initial)))
	equal(h, "the records of a new entry", h.records(keyA, store.RecordQuery{}), nil)
	for range 3 {
		h.fire(keyA, addOne)
		h.override(keyA, job.JobStateQueued, data{})
	}
	history, err := h.History(h.ctx, keyA)
	h.ok(err)
	equal(h, "the number of records", len(history.Records), 6)
	for limit := range 8 {
		equal(h, "the oldest first", h.records(keyA, store.RecordQuery{Limit: limit}), history.Records)
		equal(h, "the newest first", reversed(h.records(keyA, store.RecordQuery{Limit: limit, Newest: true})), history.Records)
	}
}

func reversed[T any](items []T) []T {
	items = slices.Clone(items)
	slices.Reverse(items)
	return items
}

func badRecordQuery(h *harness) {
	h.create(keyA, data{}, addOne, addOne)
	page, err := h.Records(h.ctx, keyA, store.RecordQuery{Limit: 1})
	h.ok(err)
	for _, q := range []store.RecordQuery{{Limit: -1}, {Limit: maxLimit + 1}, {Cursor: "1"}, {Cursor: page.Next, Newest: true}} {
		h.is(errOf(h.Records(h.ctx, keyA, q)), fsm.ErrInvalid)
	}
}

// keeps checks that a history replays, and has the latest limit moves and at most twice as many.
func (h *harness) keeps(k store.Key, limit int) {
	h.Helper()
	stored := h.get(k).Machine
	history, err := h.History(h.ctx, k)
	h.ok(err)
	if n := len(history.Records); n < min(limit, int(stored.Version())) || n > 2*limit {
		h.Fatalf("at version %d the history has %d records, and MaxHistory is %d", stored.Version(), n, limit)
	}
	equal(h, "the pages", h.records(k, store.RecordQuery{Limit: 2}), history.Records)
	replayed, err := job.JobMachine.Replay(history.Initial, history.Events()...)
	h.ok(err)
	equal(h, "the replay", replayed, stored)
	h.ok(h.Verify(h.ctx, k))
}

func boundedHistory(h *harness) {
	for _, limit := range []int{1, 3} {
		k := numbered(limit)
		h.createWith(k, data{}, store.Policy{MaxHistory: limit})
		for version := 1; version <= 13; version++ {
			if version == 5 || version == 6 {
				h.override(k, job.JobStateQueued, data{})
			} else {
				h.fire(k, addOne)
			}
			h.keeps(k, limit)
		}
	}
}

func boundedHistoryInBursts(h *harness) {
	h.create(keyA, data{})
	together(30, func(int) { h.fireUnder(h.ctx, keyA, addOne) })
	h.keeps(keyA, 3)
	h.create(keyB, data{Lease: -1}, job.JobEventWind{})
	pass(time.Second)
	h.keeps(keyB, 3)
	equal(h, "cycles of timeouts reported", len(h.reported.take()), 1)

	h.createWith(keyC, data{}, store.Policy{MaxHistory: store.Unlimited}, slices.Repeat([]job.JobEvent{addOne}, 7)...)
	equal(h, "the records without a limit", len(h.records(keyC, store.RecordQuery{})), 7)
}

func outlastTrimming(h *harness) {
	h.create(keyA, data{})
	h.fireWith(keyA, addOne, withID("r"))
	h.fire(keyA, addOne)
	page, err := h.Records(h.ctx, keyA, store.RecordQuery{Limit: 1})
	h.ok(err)
	for range 6 {
		h.fire(keyA, addOne)
	}
	equal(h, "the count after a repeat", h.fireWith(keyA, addOne, withID("r")).Machine.Data().Count, 8)
	equal(h, "the rest", h.records(keyA, store.RecordQuery{Cursor: page.Next}), h.records(keyA, store.RecordQuery{}))
}
