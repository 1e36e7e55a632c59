package console_test

import (
	"net/http"
	"strings"
	"testing"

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
