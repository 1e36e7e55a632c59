// Package retimed is the machine of package order with other timeouts and rows, and
// the same values. It imports only the standard library and fsm.
package retimed

//go:generate go tool fsmgen generate order.yaml
