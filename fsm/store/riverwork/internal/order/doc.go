// Package order is the machine of riverwork's tests and examples. It imports only
// the standard library and fsm.
package order

// fsmgen runs in the root module, which keeps what it needs out of this go.mod.
//go:generate go -C ../../../../.. run ./cmd/fsmgen generate -o fsm/store/riverwork/internal/order fsm/store/riverwork/internal/order/order.yaml
