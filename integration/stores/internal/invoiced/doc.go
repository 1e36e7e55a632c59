// Package invoiced is package regional with a state in the region that had none. It
// imports only the standard library and fsm.
package invoiced

//go:generate go tool fsmgen generate order.yaml
