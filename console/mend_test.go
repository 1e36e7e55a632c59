package console_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/console/internal/order"
	"github.com/fsmkit/fsmkit/fsm/store"
)

const overrideFirst = "override" + firstQuery

func TestAnOverrideOfTheWrongShapeIsToldTheRightOne(t *testing.T) {
	s := open(t, admin, newOrders(t))
	for _, text := range []string{`[]`, `"closed"`, `{"state": 1}`, `{"state": "closed", "data": []}`} {
		s.post(overrideFirst, s.fill(overrideFirst, "text", text, "reason", "why")).want(http.StatusUnprocessableEntity, `the form {"state": "…", "data": {…}}`)
	}
	s.post(overrideFirst, s.fill(overrideFirst, "text", "{\r\n  \"state\": \"closed\"\r\n  \"data\": {}}", "reason", "why")).
		want(http.StatusUnprocessableEntity, "line 3, column 3")
}

func TestAnEditIsAppliedToTodaysValue(t *testing.T) {
	orders := newOrders(t)
	s := open(t, admin, orders)
	opened := s.get(overrideFirst)
	edit := strings.Replace(opened.text(), `"acme"`, `"dairy"`, 1)
	_, err := orders.Fire(t.Context(), first, order.OrderEventPay{Receipt: "r-1"})
	ok(t, err)

	// A mistake in between must not give the old text the new version.
	mistake := s.post(overrideFirst, opened.form("text", edit+",", "reason", "why")).want(http.StatusUnprocessableEntity, "not JSON")
	rebased := s.post(overrideFirst, mistake.form("text", edit, "reason", "why")).want(http.StatusConflict, "applied to its new value", "<ins><code>dairy")
	s.post(overrideFirst, rebased.form("text", rebased.text(), "reason", "why")).want(http.StatusSeeOther)
	entry, err := orders.Get(t.Context(), first)
	if data := entry.Machine.Data(); err != nil || data.Customer != "dairy" || data.Payment != order.OrderStatePaid || data.Receipt != "r-1" {
		t.Errorf("the data is %+v, error %v", data, err)
	}
}

func TestAnEditOfAFieldThatHasMovedShowsTheClash(t *testing.T) {
	orders := newOrders(t)
	s := open(t, admin, orders)
	edit := strings.Replace(s.get(overrideFirst).text(), `"cents": 100`, `"cents": 150`, 1)
	confirm := s.previewed(overrideFirst, "text", edit, "reason", "why")
	_, err := orders.Fire(t.Context(), first, order.OrderEventAmend{Cents: 900, Express: true})
	ok(t, err)

	clash := s.post(overrideFirst, confirm).want(http.StatusConflict, `"express": true`).reads("cents 100 900 150").lacks(`name="ticket"`)
	s.post(overrideFirst, clash.form("text", clash.text(), "reason", "why")).want(http.StatusOK).reads("cents 900 150")
	if version(t, orders) != 1 {
		t.Error("the entry was overridden")
	}
}

func TestAnOverrideSaysWhatBecomesOfAHiddenField(t *testing.T) {
	orders, options := newOrders(t), admin
	options.Hide = []string{"customer"}
	s := open(t, options, orders)
	preview := func(line string) page {
		text := strings.Replace(s.get(overrideFirst).text(), `"customer": "(unchanged)",`, line, 1)
		return s.post(overrideFirst, s.fill(overrideFirst, "text", text, "reason", "why")).want(http.StatusOK)
	}
	preview(`"customer": "(unchanged)",`).lacks("hidden,")
	preview("").reads("customer hidden, cleared")
	// The right guess looks like a wrong one.
	preview(`"customer": "acme",`).reads("customer hidden, changed")
	preview(`"customer": "dairy",`).reads("customer hidden, changed")
}

func TestAnOverrideSaysWhichClocksItEndsAndStarts(t *testing.T) {
	orders := newOrders(t)
	create(t, orders, store.Key{ID: "held"}, order.OrderData{}, order.OrderEventHold{})
	s := open(t, admin, orders)
	unpaid, held := s.get(overrideFirst).text(), s.get("override?id=held").text()
	s.post(overrideFirst, s.fill(overrideFirst, "text", held, "reason", "why")).reads("Ends the clock for remind").lacks("<dt>Starts")
	s.post("override?id=held", s.fill("override?id=held", "text", unpaid, "reason", "why")).reads("Starts the clock for remind").lacks("<dt>Ends")
}
