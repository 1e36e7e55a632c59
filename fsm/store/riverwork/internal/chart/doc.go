// Package chart is an order with regions, a history, a held event and automatic rows.
// It imports only the standard library and fsm.
package chart

// fsmgen runs in the root module, which keeps what it needs out of this go.mod.
//go:generate go -C ../../../../.. run ./cmd/fsmgen generate -o fsm/store/riverwork/internal/chart fsm/store/riverwork/internal/chart/order.yaml
