// Package order is the machine that the stores' integration tests keep. The
// frozen files in testdata hold its values, so its spec does not change. It
// imports only the standard library and fsm.
package order

//go:generate go tool fsmgen generate order.yaml
