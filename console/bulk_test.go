package console_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"testing"

	"github.com/fsmkit/fsmkit/console"
	"github.com/fsmkit/fsmkit/console/internal/order"
	"github.com/fsmkit/fsmkit/fsm/store"
)

const holdAll = "bulk?ns=eu&event=hold&all=1"

func numbered(i int) store.Key { return store.Key{Namespace: first.Namespace, ID: fmt.Sprint(i)} }

// confirm sends a form, and then those that follow it, as the page's script does.
func (s site) confirm(link string, form url.Values) page {
	for {
		p := s.post(link, form)
		if form = p.form(); p.status != http.StatusOK || form.Get("pending") == "" {
			return p
		}
	}
}

func versions(t *testing.T, orders orderStore) map[uint64]int {
	all, err := orders.List(t.Context(), store.Query[order.OrderState]{AllNamespaces: true, Limit: 1000})
	ok(t, err)
	counts := map[uint64]int{}
	for _, entry := range all.Entries {
		counts[entry.Machine.Version()]++
	}
	return counts
}

func TestManyEntriesMoveOnceHoweverOftenTheFormIsSent(t *testing.T) {
	for _, history := range []bool{true, false} {
		orders := store.NewMemory(order.OrderMachine, store.MemoryOptions{History: history})
		defer orders.Close()
		createMany(t, orders, 250, order.OrderData{Customer: "dairy"})
		create(t, orders, first, order.OrderData{Customer: "acme"})
		// The event could be fired any number of times.
		link, typed := "bulk?event=amend&all=1&.customer=dairy", amendment[2:]
		form := open(t, admin, orders).post(link, page{}.form(typed...)).reads("250 would move").form(typed...)
		if got := versions(t, orders); got[0] != 251 {
			t.Fatal("after the preview, the versions are", got)
		}
		var replicas sync.WaitGroup
		for range 3 {
			replicas.Go(func() {
				if p := open(t, admin, orders).confirm(link, form); history {
					p.reads("Finished", "250 of 250 moved")
				}
			})
		}
		replicas.Wait()
		if got := versions(t, orders); got[1] != 250 || got[0] != 1 {
			t.Errorf("with history %t, the versions are %v", history, got)
		}
	}
}

func TestAPreviewOfManySaysWhyEachWouldBeRefused(t *testing.T) {
	orders := newOrders(t)
	createMany(t, orders, 11, order.OrderData{})
	create(t, orders, store.Key{Namespace: "eu", ID: "paid"}, order.OrderData{}, order.OrderEventPay{})
	create(t, orders, store.Key{Namespace: "us", ID: "theirs"}, order.OrderData{}, order.OrderEventPay{})
	s := open(t, as(console.Access{Actor: "ann", Everywhere: console.Read, Namespaces: map[string]console.Action{"eu": console.Fire}}), orders)
	form := url.Values{".carrier": {"post"}, "reason": {"why"}}
	s.post("bulk?event=ship&all=1", form).reads("1 would move , and 13 would not", "1 paid packing → paid shipped paid", "the order is not paid", "and 4 more", "1 In a namespace where you may not fire events. theirs")
	s.post("bulk?event=ship&pick=eu/first&pick=eu/lost", form).reads("0 would move", "1 No longer there. lost").lacks(`name="ticket"`)
	s.post("bulk?event=lapse&all=1", form).want(http.StatusUnprocessableEntity, "not an event for a person")
	s.get("bulk?event=ship").want(http.StatusUnprocessableEntity, "No entry was chosen")
}

func TestOnlyWhatWasPreviewedIsMoved(t *testing.T) {
	orders := newOrders(t)
	createMany(t, orders, 4, order.OrderData{})
	s := open(t, admin, orders)
	form := s.post(holdAll, url.Values{"reason": {"A recall"}}).form("reason", "A recall")
	_, err := orders.Fire(t.Context(), numbered(0), order.OrderEventPay{})
	ok(t, errors.Join(err, orders.Purge(t.Context(), numbered(1)), orders.Purge(t.Context(), numbered(2))))
	create(t, orders, numbered(2), order.OrderData{})
	create(t, orders, numbered(9), order.OrderData{})

	s.confirm(holdAll, form).reads("2 of 5 moved , 3 passed over", "2 Changed since the preview. 2 0", "1 No longer there. 1")
	s.get("list?state=on_hold").reads("2 entries")
	s.get(firstEntry).reads("hold by admin", "A recall")
}

// A flaky store fails to move one entry.
type flaky struct {
	orderStore
	failing store.Key
}

func (f *flaky) FireWith(ctx context.Context, key store.Key, e order.OrderEvent, options store.FireOptions) (store.Entry[order.Order, order.OrderState], error) {
	if key == f.failing {
		return store.Entry[order.Order, order.OrderState]{}, errors.New("the disk is full")
	}
	return f.orderStore.FireWith(ctx, key, e, options)
}

func TestAFailureStopsTheRunAndLosesNoEntry(t *testing.T) {
	orders := &flaky{newOrders(t), numbered(1)}
	createMany(t, orders, 3, order.OrderData{})
	s := open(t, admin, orders)
	stopped := s.confirm(holdAll, s.post(holdAll, url.Values{"reason": {"why"}}).form("reason", "why"))
	stopped.want(http.StatusServiceUnavailable).reads("3 of 4 moved , 1 to go", "It stopped at 1.").lacks("data-continue", "disk")
	orders.failing = store.Key{}
	s.confirm(holdAll, stopped.form()).reads("4 of 4 moved")
}

func TestAHiddenArgumentReachesManyEntriesAndNoPage(t *testing.T) {
	orders, options := newOrders(t), admin
	options.Hide = []string{"receipt"}
	createMany(t, orders, 120, order.OrderData{})
	s, link := open(t, options, orders), "bulk?event=pay&all=1"
	preview := s.post(link, url.Values{".receipt": {"sesame"}, "reason": {"why"}}).reads("receipt hidden, set").lacks("sesame")
	progress := s.post(link, preview.form("reason", "why")).want(http.StatusOK, "data-continue").lacks("sesame")
	s.confirm(link, progress.form()).reads("121 of 121 moved")
	if entry, err := orders.Get(t.Context(), first); err != nil || entry.Machine.Data().Receipt != "sesame" {
		t.Errorf("the last entry's data is %+v, error %v", entry.Machine.Data(), err)
	}
}

func TestTooManyEntriesAreRefusedWhole(t *testing.T) {
	orders := newOrders(t)
	createMany(t, orders, 4999, order.OrderData{})
	s := open(t, admin, orders)
	s.post(holdAll, url.Values{"reason": {"why"}}).reads("5,000 would move")
	create(t, orders, numbered(5000), order.OrderData{})
	s.post(holdAll, url.Values{"reason": {"why"}}).want(http.StatusUnprocessableEntity, "Too many").lacks(`name="ticket"`)
}
