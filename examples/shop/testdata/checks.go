package main

import (
	"net/http"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
)

// withChecks lets a test call the store of a later release, whose types it does not have.
func withChecks(mux *http.ServeMux, orders *Orders) http.Handler {
	mux.Handle("GET /checks/upgrade", handle(func(r *http.Request, _ []byte) (sqlstore.UpgradeReport, error) {
		return orders.Upgrade(r.Context(), sqlstore.UpgradeOptions{})
	}))
	mux.Handle("GET /checks/verify/{id}", handle(func(r *http.Request, _ []byte) (string, error) {
		if err := orders.Verify(r.Context(), keyOf(r)); err != nil {
			return err.Error(), nil
		}
		return "", nil
	}))
	mux.Handle("GET /checks/count", handle(func(r *http.Request, _ []byte) (map[OrderState]int, error) {
		return orders.Count(r.Context(), store.Query[OrderState]{Where: []fsm.Match{OrderByCurrency(r.FormValue("currency"))}})
	}))
	return mux
}
