package console_test

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsmkit/fsmkit/console/internal/order"
	"github.com/fsmkit/fsmkit/fsm/store"
)

// largestPage is the most bytes that a page of the order machine may have.
const largestPage = 40_000

// A meter counts the entries and records that are read from a store, and the times that it is counted.
type meter struct {
	orderStore
	rows, counts atomic.Int64
}

func (m *meter) List(ctx context.Context, query store.Query[order.OrderState]) (store.Page[order.Order, order.OrderState], error) {
	page, err := m.orderStore.List(ctx, query)
	m.rows.Add(int64(len(page.Entries)))
	if len(query.Where) > 1 || !query.UpdatedBefore.IsZero() {
		panic("no index serves this query, so it may read the whole store")
	}
	return page, err
}

func (m *meter) Records(ctx context.Context, key store.Key, query store.RecordQuery) (store.RecordPage[order.OrderEvent], error) {
	page, err := m.orderStore.Records(ctx, key, query)
	m.rows.Add(int64(len(page.Records)))
	return page, err
}

func (m *meter) History(context.Context, store.Key) (store.History[order.Order, order.OrderEvent], error) {
	panic("this reads a whole history")
}

func (m *meter) Count(ctx context.Context, query store.Query[order.OrderState]) (map[order.OrderState]int, error) {
	m.counts.Add(1)
	return m.orderStore.Count(ctx, query)
}

func (p page) small() page {
	p.t.Helper()
	if len(p.body) > largestPage {
		p.t.Errorf("the page %s has %d bytes", p.find("<title>(.*)</title>"), len(p.body))
	}
	return p
}

// The benchmarks in integration/browser have a million entries and 100,000 moves in real databases.
func TestAPageReadsLittleOfALargeStore(t *testing.T) { synctest.Test(t, testAPageReadsLittle) }

func testAPageReadsLittle(t *testing.T) {
	orders := &meter{orderStore: newOrders(t)}
	createMany(t, orders, 3000, order.OrderData{Customer: "acme"})
	for range 3000 {
		_, err := orders.Fire(t.Context(), first, order.OrderEventRemind{})
		ok(t, err)
	}
	time.Sleep(time.Second)
	s := open(t, admin, orders)
	for link, most := range map[string]int64{
		"":                                  0,
		"list":                              25,
		s.get("list").link("next"):          25,
		"list?state=unpaid&.customer=acme":  25,
		"list?stuck=0s":                     25,
		"list?stuck=24h":                    25,
		"list?id=none":                      1000,
		"list?.customer=acme&.express=true": 1000,
		firstEntry:                          20,
		s.get(firstEntry).link("older"):     20,
	} {
		s.get(link) // a total is counted once, and kept
		synctest.Wait()
		orders.rows.Store(0)
		if s.send(http.MethodGet, link, nil).want(http.StatusOK).small(); orders.rows.Load() > most {
			t.Errorf("%q read %d rows, want at most %d", link, orders.rows.Load(), most)
		}
	}
}

func TestASearchGoesOnPastItsLimit(t *testing.T) {
	orders := newOrders(t)
	create(t, orders, store.Key{Namespace: "eu", ID: "needle"}, order.OrderData{Customer: "acme", Express: true})
	createMany(t, orders, 2100, order.OrderData{Customer: "acme"})
	s := open(t, admin, orders)
	stopped := s.get("list?.customer=acme&.express=true").want(http.StatusOK, "None of the first 1,000", "Keep looking")
	searching := s.get(stopped.link("next")).want(http.StatusOK, "None of the first 2,000")
	s.get(strings.TrimPrefix(searching.header.Get("Refresh"), "0; url=")).want(http.StatusOK, "needle")
}

func TestCountsAreKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		orders := &meter{orderStore: newOrders(t)}
		s := open(t, admin, orders)
		s.get("").want(http.StatusOK, "1 entry")
		createMany(t, orders, 1, order.OrderData{})
		time.Sleep(9 * time.Second)
		s.get("").want(http.StatusOK, "1 entry")
		time.Sleep(2 * time.Second)
		if s.get("").want(http.StatusOK, "2 entries"); orders.counts.Load() != 2 {
			t.Errorf("the store was counted %d times", orders.counts.Load())
		}
	})
}

func TestALargeValueIsFolded(t *testing.T) {
	orders, large := newOrders(t), strings.Repeat("0123456789", 1_000_000)
	create(t, orders, store.Key{ID: "large"}, order.OrderData{Cents: 1}, order.OrderEventPay{Receipt: large})
	s := open(t, admin, orders)
	s.get("list").want(http.StatusOK).small()
	download := s.get("entry?id=large").want(http.StatusOK, "The start of 10.0 MB").small().find(`href="([^"]*)" download`)
	if s.get(download).body != `"`+large+`"` {
		t.Error("the download is not the value")
	}
	value := s.get("override?id=large").small().text()
	s.post("override?id=large", s.fill("override?id=large", "text", value, "reason", "why")).want(http.StatusOK, "Preview").small()
}

func TestATotalStopsAtItsLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		orders := &meter{orderStore: newOrders(t)}
		createMany(t, orders, 10_500, order.OrderData{Customer: "acme"})
		open(t, admin, orders).get("list?.customer=acme").reads("25 of at least 10,000 entries")
		if rows := orders.rows.Load(); rows > 10_025 || orders.counts.Load() > 0 {
			t.Errorf("%d rows were read, and the store was counted %d times", rows, orders.counts.Load())
		}
	})
}
