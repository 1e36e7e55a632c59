package storetest

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
)

var capacityCases = []testCase{
	{name: "a store full of live entries refuses", run: fullOfLive, policy: store.Policy{Capacity: 2}},
	{name: "the entry that finished first is evicted", run: evictsOldestFinish, policy: store.Policy{Capacity: 3}},
	{name: "expired entries go before any is evicted", run: expiredGoFirst, policy: store.Policy{Capacity: 2}},
	{name: "NoEvict refuses until a retention ends", run: noEvict, policy: store.Policy{Capacity: 1, NoEvict: true, Retention: time.Minute}},
	{name: "NoEvict protects its own entry", run: noEvictPerEntry, policy: store.Policy{Capacity: 2}},
	{name: "a namespace has a capacity of its own", run: namespaceCapacity, policy: store.Policy{NamespaceCapacity: 2}},
	{name: "a refused creation evicts nothing", run: refusalEvictsNothing},
	{name: "racing creations do not exceed the capacity", run: racingForRoom},
}

func (h *harness) refuses(k store.Key, policy store.Policy) {
	h.Helper()
	h.is(errOf(h.CreateWith(h.ctx, k, h.job(data{}), policy)), store.ErrFull)
	h.gone(k)
}

func fullOfLive(h *harness) {
	h.create(keyA, data{})
	h.create(store.Key{ID: "b"}, data{})
	h.refuses(keyC, store.Policy{})
	h.is(errOf(h.Create(h.ctx, keyA, h.job(data{}))), store.ErrDuplicate)
	h.createWith(keyC, data{}, store.Policy{Capacity: store.Unlimited})
	h.holds("a", "b", "c")
}

func evictsOldestFinish(h *harness) {
	for _, k := range []store.Key{keyA, keyB, keyC} {
		h.create(k, data{})
	}
	h.fire(keyC, finish)
	pass(time.Second)
	h.fire(keyB, finish)
	h.create(key("d"), data{})
	h.holds("a", "b", "d")
	h.create(key("e"), data{})
	h.holds("a", "d", "e")
	h.refuses(key("f"), store.Policy{})
}

func expiredGoFirst(h *harness) {
	h.create(keyA, data{}, finish)
	for i := range 10 {
		h.createWith(numbered(i), data{}, store.Policy{Retention: time.Second}, finish)
		time.Sleep(time.Second)
	}
	h.holds("a")
}

func noEvict(h *harness) {
	h.create(keyA, data{}, finish)
	h.refuses(keyB, store.Policy{})
	time.Sleep(time.Minute)
	h.create(keyB, data{}, finish)
	h.ok(h.Delete(h.ctx, keyB))
	h.create(keyC, data{})
}

func noEvictPerEntry(h *harness) {
	h.createWith(keyA, data{}, store.Policy{NoEvict: true}, finish)
	pass(time.Second)
	h.create(keyB, data{}, finish)
	h.create(keyC, data{})
	h.holds("a", "c")
}

func namespaceCapacity(h *harness) {
	h.create(store.Key{Namespace: "other", ID: "x"}, data{}, finish)
	pass(time.Second)
	h.create(keyA, data{})
	h.create(keyB, data{})
	h.refuses(keyC, store.Policy{})
	h.create(store.Key{Namespace: "other", ID: "y"}, data{})
	h.fire(keyB, finish)
	h.create(keyC, data{})
	h.holds("x", "a", "y", "c")
}

func refusalEvictsNothing(h *harness) {
	h.create(keyA, data{})
	h.create(keyB, data{}, finish)
	h.create(store.Key{ID: "x"}, data{})
	h.refuses(keyC, store.Policy{NamespaceCapacity: 1})
	h.refuses(keyC, store.Policy{NamespaceCapacity: 2, Capacity: 2})
	h.is(errOf(h.CreateWith(h.ctx, keyA, h.job(data{}), store.Policy{Capacity: 3})), store.ErrDuplicate)
	h.holds("a", "b", "x")
}

func racingForRoom(h *harness) { raceForRoom(h, h) }

// raceForRoom has the stores, which hold the same entries, race for one place
// at a time. The first has to be made by evicting.
func raceForRoom(stores ...*harness) {
	h := stores[0]
	h.create(keyA, data{}, finish)
	h.create(keyB, data{}, finish)
	m := h.job(data{})
	for capacity := 1; capacity <= 20; capacity++ {
		var created atomic.Int32
		together(6, func(i int) {
			k := store.Key{Namespace: fmt.Sprint(i), ID: fmt.Sprint(capacity)}
			if _, err := stores[i%len(stores)].CreateWith(h.ctx, k, m, store.Policy{Capacity: capacity}); err == nil {
				created.Add(1)
			} else if !errors.Is(err, store.ErrFull) {
				h.Errorf("Create: %v", err)
			}
		})
		equal(h, "entries created", created.Load(), 1)
		equal(h, "entries held", len(h.list(query{AllNamespaces: true})), capacity)
	}
}
