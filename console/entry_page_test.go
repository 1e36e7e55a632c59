package console_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/console/internal/order"
	"github.com/fsmkit/fsmkit/fsm/store"
)

func TestAnEntrySaysWhatEachStateWaitsFor(t *testing.T) {
	orders := newOrders(t)
	create(t, orders, store.Key{ID: "paid"}, order.OrderData{}, order.OrderEventPay{})
	s := open(t, admin, orders)
	s.get(firstEntry).reads("unpaid since just now pay → paid lapse → lapsed internal remind in 23 h", "ship → shipped the order is not paid", "hold → on_hold once it is done → closed")
	s.get("entry?id=paid").reads("paid done", "packing since just now ship → shipped open").lacks("not paid")
}

func TestATimelineTellsAHeldEventAndTheStepsThatTakeIt(t *testing.T) {
	orders := newOrders(t)
	create(t, orders, store.Key{ID: "early"}, order.OrderData{}, order.OrderEventDeliver{}, order.OrderEventPay{}, order.OrderEventShip{})
	open(t, admin, orders).get("entry?id=early").reads("deliver held", "ship packing → shipped then the held deliver shipped → delivered then by itself")
}

func TestATimelineSaysWhatAnOverrideChanged(t *testing.T) {
	orders, options := newOrders(t), admin
	options.Hide = []string{"customer"}
	s := open(t, options, orders)
	text := strings.NewReplacer(`"cents": 100`, `"cents": 150`, `"customer": "(unchanged)"`, `"customer": "dairy"`).Replace(s.get(overrideFirst).text())
	s.post(overrideFirst, s.previewed(overrideFirst, "text", text, "reason", "why")).want(http.StatusSeeOther)
	s.get(firstEntry).reads("Overridden by admin", "customer hidden, changed cents 100 150").lacks("acme", "dairy")
}
