package console_test

import (
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsmkit/fsmkit/console/internal/order"
	"github.com/fsmkit/fsmkit/fsm/store"
)

const firstEntry = "entry" + firstQuery

// amendment is a form whose event could be fired any number of times.
var amendment = []string{
	"event", "amend", ".cents", "250", ".pay_by", "2099-01-31T09:00", ".address.city", "Ely", "reason", "Moved house",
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
		if w.link == holdAll {
			continue // it passes over such an entry, and goes on
		}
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
		{"reason", "  ", "Give a reason"},
		{"seen", "", "which version"},
	} {
		form := s.fill(firstEntry, amendment...)
		form.Set(c.name, c.text)
		s.post(firstEntry, form).want(http.StatusUnprocessableEntity, c.cause, `value="`+form.Get(".cents")+`"`, `value="Ely"`)
	}
	s.post(firstEntry, s.fill(firstEntry, "event", "lapse", "reason", "why")).want(http.StatusUnprocessableEntity, "not an event for a person")
	if version(t, orders) != 0 {
		t.Error("the entry has moved")
	}
}

func TestAPreviewSaysWhichClocksEndAndStart(t *testing.T) {
	orders := newOrders(t)
	s := open(t, admin, orders)
	s.post(firstEntry, s.fill(firstEntry, amendment...)).reads("Starts the clock for lapse , due in").lacks("<dt>Ends")
	s.post(firstEntry, s.fill(firstEntry, "event", "pay", "reason", "why")).reads("Ends the clock for remind").lacks("<dt>Starts")
}

func TestAPreviewShowsTheStepsOfAMove(t *testing.T) {
	orders, key := newOrders(t), store.Key{ID: "early"}
	create(t, orders, key, order.OrderData{}, order.OrderEventDeliver{}, order.OrderEventPay{})
	s, link := open(t, admin, orders), "entry?id=early"
	s.post(link, s.fill(link, "event", "ship", ".carrier", "post", "reason", "why")).
		reads("ship packing → shipped then the held deliver shipped → delivered then by itself")
}

func TestAHiddenArgumentComesBackOnlySealed(t *testing.T) {
	orders, options := newOrders(t), admin
	options.Hide = []string{"door_code"}
	s := open(t, options, orders)
	s.post(firstEntry, s.fill(firstEntry, amendment...)).reads("address.door_code hidden, empty")

	typed := s.fill(firstEntry, append(amendment, ".address.door_code", "sesame")...)
	preview := s.post(firstEntry, typed).reads("address.door_code hidden, set").want(http.StatusOK, `type="password"`).lacks("sesame")
	confirm := preview.form(amendment...)
	open(t, options, orders).post(firstEntry, confirm).want(http.StatusUnprocessableEntity, "Type address.door_code again")
	s.post(firstEntry, confirm).want(http.StatusSeeOther)
	if entry, err := orders.Get(t.Context(), first); err != nil || entry.Machine.Data().Address.DoorCode != "sesame" {
		t.Fatalf("the data is %+v, error %v", entry.Machine.Data(), err)
	}

	s.post(firstEntry, s.fill(firstEntry, amendment...)).reads("address.door_code hidden, cleared")
	s.post(firstEntry, s.fill(firstEntry, append(amendment, ".address.door_code", "other")...)).reads("address.door_code hidden, changed")
}

func TestOnlyAChangeThatWasMadeIsAnnounced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, link := open(t, admin, newOrders(t)), "purge"+firstQuery
		s.get("list?done=purged").lacks("was purged")
		list := s.post(link, s.fill(link, "text", first.ID, "reason", "why")).header.Get("Location")
		s.get(list).reads("The entry was purged.")
		time.Sleep(2 * time.Minute)
		s.get(list).lacks("was purged")
	})
}
