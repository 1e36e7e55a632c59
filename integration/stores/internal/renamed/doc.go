// Package renamed is the machine of package order as a later release might have
// it. It imports only the standard library and fsm.
package renamed

//go:generate go tool fsmgen generate order.yaml
