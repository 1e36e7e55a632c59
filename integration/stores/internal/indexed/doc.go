// Package indexed is the machine of package order with an index, and no other
// change. It imports only the standard library and fsm.
package indexed

//go:generate go tool fsmgen generate order.yaml
