package storetest

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storetest/internal/job"
)

var listCases = []testCase{
	{name: "List selects by namespace and state, in creation order", run: listSelects},
	{name: "UpdatedBefore finds the entries that are stuck", run: listStuck},
	{name: "List has a default limit", run: listDefaultLimit},
	{name: "List is stable while entries come, move and go", run: listIsStable},
	{name: "List refuses a bad query", run: listBadQuery},
}

func listSelects(h *harness) {
	other := store.Key{Namespace: "other", ID: "x"}
	h.create(key("z"), data{})
	h.create(other, data{}, start)
	h.create(keyB, data{}, start, job.JobEventPause{})
	h.create(keyC, data{}, finish)
	h.create(keyA, data{}, start)
	h.fire(key("z"), start)

	for limit := range 7 {
		in := func(states ...job.JobState) query { return query{Namespace: "tenant", States: states, Limit: limit} }
		h.lists(in(), "z", "b", "c", "a")
		h.lists(in(job.JobStateQueued))
		h.lists(in(job.JobStateRunning), "z", "a")
		h.lists(in(job.JobStateActive), "z", "b", "a")
		h.lists(in(job.JobStateDone, job.JobStateRunning, job.JobStateActive, job.JobStateDone), "z", "b", "c", "a")
		h.lists(query{AllNamespaces: true, Limit: limit}, "z", "x", "b", "c", "a")
		h.lists(query{AllNamespaces: true, States: []job.JobState{job.JobStateRunning}, Limit: limit}, "z", "x", "a")
		h.lists(query{Limit: limit})
	}
	equal(h, "a listed entry", h.list(query{Namespace: "other"}), []entry{h.get(other)})
}

func listStuck(h *harness) {
	for _, k := range []store.Key{keyA, keyB, keyC} {
		h.create(k, data{})
	}
	h.create(store.Key{ID: "x"}, data{}, start)
	created := now()
	pass(time.Second)
	h.fire(keyB, addOne)

	for limit := range 3 {
		before := func(t time.Time, states ...job.JobState) query {
			return query{AllNamespaces: true, States: states, UpdatedBefore: t, Limit: limit}
		}
		h.lists(before(created))
		h.lists(before(created.Add(1)), "a", "c", "x")
		h.lists(before(now().In(time.FixedZone("east", 3600)), job.JobStateQueued), "a", "c")
		h.lists(before(now().AddDate(7000, 0, 0)), "a", "b", "c", "x")
		h.lists(query{Namespace: "tenant", UpdatedBefore: now(), Limit: limit}, "a", "c")
	}
}

// The sizes of a page that [store.Query] promises.
const (
	defaultLimit = 100
	maxLimit     = 1000
)

func listDefaultLimit(h *harness) {
	for i := range defaultLimit + 1 {
		h.create(numbered(i), data{})
	}
	for limit, want := range map[int]int{0: defaultLimit, maxLimit: defaultLimit + 1} {
		page, err := h.List(h.ctx, query{Namespace: "tenant", Limit: limit})
		h.ok(err)
		equal(h, "the size of the page", len(page.Entries), want)
	}
}

// listIsStable changes the store between pages. The entry that the cursor came
// from is deleted, and entries on both sides of the cursor change state.
func listIsStable(h *harness) {
	const total = 12
	var want, got []string
	for i := range total {
		want = append(want, h.create(numbered(i), data{}).Key.ID)
	}
	q := query{Namespace: "tenant", States: []job.JobState{job.JobStateQueued, job.JobStateActive}, Limit: 3}
	for round := range total / q.Limit {
		page, err := h.List(h.ctx, q)
		h.ok(err)
		for _, e := range page.Entries {
			got = append(got, e.Key.ID)
		}
		last := page.Entries[len(page.Entries)-1].Key
		h.fire(last, finish)
		h.ok(h.Delete(h.ctx, last))
		h.fire(page.Entries[0].Key, start)
		if ahead := (round+1)*q.Limit + 1; ahead < total {
			h.fire(numbered(ahead), start)
		}
		h.create(key(fmt.Sprint("late", round)), data{})
		q.Cursor = page.Next
	}
	equal(h, "the ids", got, want)
	h.lists(q, "late0", "late1", "late2", "late3")
}

func listBadQuery(h *harness) {
	h.create(keyA, data{})
	h.create(keyB, data{})
	page, err := h.List(h.ctx, query{AllNamespaces: true, Limit: 1})
	h.ok(err)
	for _, q := range []query{
		{Cursor: page.Next, Newest: true},
		{Where: []fsm.Match{{}}},
		{Limit: -1},
		{Limit: maxLimit + 1},
		{Namespace: "tenant", AllNamespaces: true},
		{Namespace: "\x00"},
		{States: []job.JobState{0}},
		{States: []job.JobState{slices.Max(job.JobStates()) + 1}},
		{Cursor: "not a cursor"},
		{Cursor: strconv.Itoa(1)},
	} {
		h.is(errOf(h.List(h.ctx, q)), fsm.ErrInvalid)
		// Count takes no notice of a page.
		if _, err := h.Count(h.ctx, q); q.Limit != 0 || q.Cursor != "" {
			h.ok(err)
		} else {
			h.is(err, fsm.ErrInvalid)
		}
	}
}
