// Package renamed is package order after a state, its parent, an event and a field have
// been renamed. It imports only the standard library and fsm.
package renamed

// fsmgen runs in the root module, which keeps what it needs out of this go.mod.
//go:generate go -C ../../../../.. run ./cmd/fsmgen generate -o fsm/store/riverwork/internal/renamed fsm/store/riverwork/internal/renamed/order.yaml
