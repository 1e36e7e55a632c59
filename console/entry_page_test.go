package console_test

import (
	"testing"

	"github.com/fsmkit/fsmkit/console/internal/order"
	"github.com/fsmkit/fsmkit/fsm/store"
)

func TestAnEntrySaysWhatEachStateWaitsFor(t *testing.T) {
	orders := newOrders(t)
	create(t, orders, store.Key{ID: "paid"}, order.OrderData{}, order.OrderEventPay{})
	s := open(t, admin, orders)
	s.get(firstEntry).reads("pay → paid lapse → lapsed internal remind in 23 h", "ship → shipped the order is not paid", "hold → on_hold once it is done → closed")
	s.get("entry?id=paid").reads("paid done", "ship → shipped open").lacks("not paid")
}
