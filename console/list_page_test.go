package console_test

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsmkit/fsmkit/console"
	"github.com/fsmkit/fsmkit/console/internal/order"
	"github.com/fsmkit/fsmkit/fsm/store"
)

func TestAFilterOnABoolTakesOnlyTrueOrFalse(t *testing.T) {
	orders := newOrders(t)
	create(t, orders, store.Key{ID: "hurried"}, order.OrderData{Express: true})
	s := open(t, admin, orders)
	s.get("list?.express=true").want(http.StatusOK, "1 entry", ">hurried<")
	s.get("list?.express=false").want(http.StatusOK, "1 entry", ">first<")
	for _, text := range []string{"0", "no", "False", "null"} {
		s.get("list?.express="+text).want(http.StatusUnprocessableEntity, "express must be true or false")
	}
}

func TestANamespaceThatCannotExistIsRefused(t *testing.T) {
	orders := &meter{orderStore: newOrders(t)}
	s := open(t, admin, orders)
	for namespace, cause := range map[string]string{"%00": "without NUL", strings.Repeat("x", 600): "the limit is 512"} {
		for _, name := range []string{"", "", "list", "entry"} {
			s.get(name+"?id=first&ns="+namespace).want(http.StatusUnprocessableEntity, cause)
		}
	}
	if orders.counts.Load() != 4 {
		t.Error("a refused namespace was kept with the counts")
	}
}

func TestAListOfSeveralPagesHasItsTotal(t *testing.T) {
	orders := newOrders(t)
	createMany(t, orders, 40, order.OrderData{Customer: "dairy"})
	s := open(t, admin, orders)
	s.get("list").reads("25 of 41 entries")
	s.get(s.get("list?.customer=dairy&.express=false").link("next")).reads("15 of 40 entries")
	s.get("list?state=unpaid").reads("25 of 41 entries")
}

func TestAnIDIsFoundInEveryNamespaceThatMayBeRead(t *testing.T) {
	orders := newOrders(t)
	create(t, orders, store.Key{Namespace: "us", ID: first.ID}, order.OrderData{})
	create(t, orders, store.Key{Namespace: "us", ID: "only"}, order.OrderData{})
	createMany(t, orders, 40, order.OrderData{})
	for _, options := range []console.Options{admin, as(console.Access{Namespaces: map[string]console.Action{"eu": console.Read, "us": console.Read}})} {
		s := open(t, options, orders)
		s.get("").want(http.StatusOK, `role="search"`)
		for _, scope := range []string{"", "&ns=eu"} {
			s.get("list?id=first"+scope).reads("first eu", "first us")
			s.get(s.get("list?id=only" + scope).want(http.StatusSeeOther).header.Get("Location")).reads("in us")
		}
	}
}

func TestStuckGoesByTheTimeInAState(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		orders := newOrders(t)
		createMany(t, orders, 30, order.OrderData{})
		create(t, orders, store.Key{ID: "moving"}, order.OrderData{}, order.OrderEventPay{})
		time.Sleep(25 * time.Hour)
		_, err := orders.Fire(t.Context(), store.Key{ID: "moving"}, order.OrderEventShip{})
		ok(t, err)
		s := open(t, admin, orders)
		s.get(firstEntry).reads("remind timeout", "unpaid for 1 d 1 h")
		s.get("list?stuck=24h").reads("first eu unpaid packing acme false for 1 d 1 h", "25 of 31 entries")
		s.get("list?stuck=24h&state=paid").reads("moving", "1 entry")
		s.get("list?stuck=24h&state=shipped").reads("No entries")
	})
}
