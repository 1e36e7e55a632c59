package console_test

import (
	"net/http"
	"sync"
	"testing"

	"github.com/fsmkit/fsmkit/console/internal/order"
	"github.com/fsmkit/fsmkit/fsm/store"
)

const firstEntry = "entry" + firstQuery

// amendment is a form whose event could be fired any number of times.
var amendment = []string{
	"event", "amend", ".cents", "250", ".pay_by", "2099-01-31T09:00", ".address", `{"street": "", "city": "Ely", "door_code": ""}`, "reason", "Moved house",
}

func TestAFormMovesOnceHoweverOftenItIsSent(t *testing.T) {
	for _, history := range []bool{true, false} {
		orders := store.NewMemory(order.OrderMachine, store.MemoryOptions{History: history})
		defer orders.Close()
		create(t, orders, first, order.OrderData{})
		s := open(t, admin, orders)
		form := s.previewed(firstEntry, amendment...)
		if version(t, orders) != 0 {
			t.Fatal("the preview moved the entry")
		}
		var senders sync.WaitGroup
		for range 8 {
			senders.Go(func() {
				if p := s.post(firstEntry, form); history && p.status != http.StatusSeeOther {
					t.Errorf("the status is %d", p.status)
				}
			})
		}
		if senders.Wait(); version(t, orders) != 1 {
			t.Errorf("with history %t, the version is %d", history, version(t, orders))
		}
	}
}

func TestAFormForAnOlderVersionIsRefused(t *testing.T) {
	orders := newOrders(t)
	older := writes(t, orders)
	_, err := orders.Fire(t.Context(), first, order.OrderEventPay{})
	ok(t, err)
	for _, w := range older {
		if open(t, admin, orders).post(w.link, w.form).want(http.StatusConflict, `value="why"`); version(t, orders) != 1 {
			t.Errorf("%s changed the entry", w.link)
		}
	}
}

func TestAFormThatWasEditedIsPreviewedAgain(t *testing.T) {
	orders := newOrders(t)
	s := open(t, admin, orders)
	form := s.previewed(firstEntry, amendment...)
	form.Set(".cents", "999")
	if s.post(firstEntry, form).want(http.StatusOK, "<ins><code>999"); version(t, orders) != 0 {
		t.Error("a move was made that was not previewed")
	}
}

func TestARefusalNamesItsCauseAndKeepsWhatWasTyped(t *testing.T) {
	orders := newOrders(t)
	s := open(t, admin, orders)
	for _, c := range []struct{ name, text, cause string }{
		{".cents", "0", "an order costs something"},
		{".cents", "1,000", "cents must be a number"},
		{".cents", "", "cents needs a value"},
		{".express", "no", "express must be true or false"},
		{".pay_by", "31/01/2099", "pay_by must be a date"},
		{".address", "{city", "address is not JSON"},
		{"reason", "  ", "Give a reason"},
		{"seen", "", "which version"},
	} {
		form := s.fill(firstEntry, amendment...)
		form.Set(c.name, c.text)
		s.post(firstEntry, form).want(http.StatusUnprocessableEntity, c.cause, `value="`+form.Get(".cents")+`"`, form.Get(".address"))
	}
	s.post(firstEntry, s.fill(firstEntry, "event", "lapse", "reason", "why")).want(http.StatusUnprocessableEntity, "not an event for a person")
	if version(t, orders) != 0 {
		t.Error("the entry has moved")
	}
}

func TestAnOverrideOfTheWrongShapeIsToldTheRightOne(t *testing.T) {
	s, link := open(t, admin, newOrders(t)), "override"+firstQuery
	for _, text := range []string{`[]`, `"closed"`, `{"state": 1}`, `{"state": "closed", "data": []}`} {
		s.post(link, s.fill(link, "text", text, "reason", "why")).want(http.StatusUnprocessableEntity, `the form {"state": "…", "data": {…}}`)
	}
}
