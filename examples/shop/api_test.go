package main

import (
	"os"
	"runtime"
	"strings"
	"testing"
)

func TestAnswers(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, d database) {
		f := newFleet(t, d)
		shop := f.start(today)
		for _, c := range []struct {
			request, key, body string
			status             int
			want               string
		}{
			{"PUT /orders/A-1", "", `{"customer": "ann", "cents": 1250}`, 200, `"payment":"unpaid"`},
			{"PUT /orders/A-1", "", `{"customer": "bob", "cents": 1}`, 409, "A-1"},
			{"PUT /orders/A-2", "", `{"customer": "ann", "cents": 0}`, 400, "costs_something"},
			{"PUT /orders/A-2", "", `{"customer": "ann", "cents": 1, "pay-by": ""}`, 400, "pay-by"},
			{"PUT /orders/A-2", "", ``, 400, "not an order"},
			{"PUT /orders/A-2", "", strings.Repeat(" ", 5000), 400, "too large"},
			{"PUT /orders/A%00", "", `{"customer": "ann", "cents": 1}`, 400, "NUL"},
			{"GET /orders/A-2", "", ``, 404, "A-2"},
			{"PUT /orders/A-2", "", `{"customer": "a'%\u0000", "cents": 1, "payment": "paid", "receipt": "mine"}`, 200, `"payment":"unpaid"`},
			{"GET /customers/a'%25%00/orders", "", ``, 200, `"A-2"`},
			{"GET /customers/ann/orders?cursor=nonsense", "", ``, 400, "cursor"},

			{"POST /orders/A-1/charged", "", `{"receipt": "mine"}`, 400, "[pay hold release]"},
			{"POST /webhooks/A-1/pay", "", `{"card": "visa"}`, 400, "[ship deliver]"},
			{"POST /orders/A-1/pay", "", `{}`, 400, "card"},
			{"POST /webhooks/A-1/ship", "w1", ``, 409, "the order is not paid"},
			{"POST /webhooks/A-1/deliver", "w2", ``, 200, `"deferred":[{"event":"deliver"`},
			{"POST /webhooks/A-1/deliver", "w2", ``, 200, `"version":1,`},
			{"POST /webhooks/A-1/ship", "w2", ``, 400, "w2"},
			{"GET /orders/A-1", "", ``, 200, `"version":1,`},

			{"GET /ops/list", "", ``, 200, "A-1"},
		} {
			method, path, _ := strings.Cut(c.request, " ")
			a := f.try(shop, request{method, path, c.key, func(*release) string { return c.body }})
			if a.status != c.status || !strings.Contains(a.body, c.want) {
				t.Errorf("%s: got %d %s, want %d with %s", c.request, a.status, a.body, c.status, c.want)
			}
		}
		if runtime.GOOS == "windows" {
			return // It has no signal to send.
		}
		if err := f.end(shop, os.Interrupt); err != nil {
			t.Error("stopping:", err)
		}
	})
}
