package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/console"
	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
)

type api struct{ orders *Orders }

func routes(orders *Orders) http.Handler {
	a, mux := api{orders}, http.NewServeMux()
	mux.Handle("PUT /orders/{id}", handle(a.place))
	mux.Handle("GET /orders/{id}", handle(a.get))
	mux.Handle("GET /customers/{customer}/orders", handle(a.list))
	mux.Handle("POST /orders/{id}/{event}", a.fire("shop", "pay", "hold", "release"))
	mux.Handle("POST /webhooks/{id}/{event}", a.fire("carrier", "ship", "deliver"))
	mux.Handle("/ops/", http.StripPrefix("/ops", console.New(
		console.Options{Authorize: anyone, Hide: []string{"card"}}, console.Store(OrderMachine, orders))))
	return http.NewCrossOriginProtection().Handler(mux)
}

// anyone may fire events in the console. A real shop would look at the request's session.
func anyone(*http.Request) console.Access {
	return console.Access{Actor: "ops", Everywhere: console.Read | console.Fire}
}

func (a api) place(r *http.Request, body []byte) (Order, error) {
	data, decoder := OrderData{PayBy: time.Now().AddDate(0, 0, 3)}, json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&data); err != nil {
		return Order{}, fmt.Errorf("%w: the body is not an order: %w", fsm.ErrInvalid, err)
	}
	order, err := NewOrder(data)
	if err == nil {
		_, err = a.orders.Create(r.Context(), keyOf(r), order)
	}
	return order, err
}

func (a api) get(r *http.Request, _ []byte) (Order, error) {
	entry, err := a.orders.Get(r.Context(), keyOf(r))
	return entry.Machine, err
}

func (a api) list(r *http.Request, _ []byte) (store.Page[Order, OrderState], error) {
	customer := []fsm.Match{OrderByCustomer(r.PathValue("customer"))}
	return a.orders.List(r.Context(), store.Query[OrderState]{Where: customer, Newest: true, Cursor: r.FormValue("cursor")})
}

// fire lets actor send some of the events, with their arguments as the body. The store
// takes an Idempotency-Key once, however often it comes and to whichever process.
func (a api) fire(actor string, events ...string) http.Handler {
	return handle(func(r *http.Request, body []byte) (Order, error) {
		if !slices.Contains(events, r.PathValue("event")) {
			return Order{}, fmt.Errorf("%w: the events here are %v", fsm.ErrInvalid, events)
		}
		event, err := OrderMachine.ParseEvent(r.PathValue("event"), body)
		if err != nil {
			return Order{}, err
		}
		entry, err := a.orders.FireWith(r.Context(), keyOf(r), event, store.FireOptions{ID: r.Header.Get("Idempotency-Key"), Actor: actor})
		return entry.Machine, err
	})
}

func keyOf(r *http.Request) store.Key { return store.Key{ID: r.PathValue("id")} }

// handle sends the result of f as JSON, or its error as text.
func handle[T any](f func(r *http.Request, body []byte) (T, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 4<<10)); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		} else if result, err := f(r, body); err != nil {
			http.Error(w, err.Error(), statusOf(err))
		} else {
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(result) // It fails only if the client has gone.
		}
	})
}

func statusOf(err error) int {
	switch {
	case errors.Is(err, fsm.ErrInvalid), errors.Is(err, fsm.ErrInvariant):
		return http.StatusBadRequest
	case errors.Is(err, store.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, fsm.ErrIllegal), errors.Is(err, fsm.ErrGuard), errors.Is(err, store.ErrDuplicate):
		return http.StatusConflict
	}
	return http.StatusServiceUnavailable
}
