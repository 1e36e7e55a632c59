package storetest

import (
	"fmt"
	"strings"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storetest/internal/job"
)

var matchCases = []testCase{
	{name: "matches combine with each other and with the rest of a query", run: matchesCombine},
	{name: "a match follows its entry", run: matchFollows},
	{name: "a match is exact, whatever its text", run: awkwardMatches},
	{name: "a second match fills its page from far apart", run: sparseMatches},
}

func where(matches ...fsm.Match) query { return query{AllNamespaces: true, Where: matches} }

func matchesCombine(h *harness) {
	red, one := job.JobByNote("red"), job.JobByCount(1)
	h.create(keyA, data{Note: "red"}, start)
	h.create(store.Key{ID: "x"}, data{Note: "red", Count: 1})
	h.create(keyB, data{Note: "1", Count: 1})
	pass(time.Second)
	h.create(keyC, data{Note: "red"}, addOne)

	for limit := range 3 {
		h.lists(query{AllNamespaces: true, Where: []fsm.Match{red}, Limit: limit}, "a", "x", "c")
		h.lists(query{AllNamespaces: true, Where: []fsm.Match{one, red}, Limit: limit}, "x", "c")
		h.lists(query{AllNamespaces: true, Where: []fsm.Match{red}, UpdatedBefore: now(), Limit: limit}, "a", "x")
		h.lists(query{Namespace: "tenant", Where: []fsm.Match{red, red}, Limit: limit}, "a", "c")
		h.lists(query{Namespace: "tenant", Where: []fsm.Match{red}, States: []job.JobState{job.JobStateActive}, Limit: limit}, "a")
	}
	h.lists(query{Where: []fsm.Match{one}}, "x")
	h.lists(query{Namespace: "none", Where: []fsm.Match{one}})
	h.lists(where(job.JobByNote("1")), "b")
	h.lists(where(job.JobByCount(0)), "a")
	h.lists(where(red, job.JobByNote("1")))
}

func matchFollows(h *harness) {
	h.createWith(keyA, data{Lease: time.Second}, store.Policy{Retention: time.Second}, job.JobEventWind{})
	for count, change := range []func(){
		func() { h.fire(keyA, addOne) },
		func() { pass(time.Second) },
		func() { h.override(keyA, job.JobStateDone, data{Count: 3}) },
	} {
		change()
		h.lists(where(job.JobByCount(count)))
		h.lists(where(job.JobByCount(count+1)), "a")
		h.lists(where(job.JobByNote("")), "a")
	}
	time.Sleep(time.Second)
	h.lists(where(job.JobByCount(3)))
}

func awkwardMatches(h *harness) {
	huge := strings.Repeat("0123456789abcdef", 1<<16)
	notes := []string{"", "a", "A", "a ", "a\x00", "a\x00b", "\x00", "%", "_", "a%", `'`, `"`, `\`, `\u0000`, "é", "e\u0301", "\ufffd", huge + "x", huge + "y"}
	for i, note := range notes {
		h.create(numbered(i), data{Note: note})
	}
	for i, note := range notes {
		found := h.list(where(job.JobByNote(note)))
		if len(found) != 1 || found[0].Key != numbered(i) {
			h.Fatalf("%.20q finds %d entries, or the wrong one", note, len(found))
		}
	}
	if _, err := h.List(h.ctx, where(job.JobByNote("\xff"))); !h.backend.NoHistory {
		h.is(err, fsm.ErrInvalid) // as Create refuses it
	}
}

func sparseMatches(h *harness) {
	const total, every = 300, 140
	together(4, func(worker int) {
		for i := worker; i < total; i += 4 {
			if _, err := h.Create(h.ctx, numbered(i), h.job(data{Note: "common", Count: i % every})); err != nil {
				h.Errorf("Create: %v", err)
			}
		}
	})
	var want []string
	for _, e := range h.list(query{AllNamespaces: true}) {
		if e.Machine.Data().Count == 19 {
			want = append(want, e.Key.ID)
		}
	}
	equal(h, fmt.Sprint("the number of ", want), len(want), 3)
	for _, limit := range []int{1, 3} {
		h.lists(query{Namespace: "tenant", Where: []fsm.Match{job.JobByNote("common"), job.JobByCount(19)}, Limit: limit}, want...)
	}
}
