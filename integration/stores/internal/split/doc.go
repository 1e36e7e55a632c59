// Package split is package unsplit with a state split in two and a field converted. It
// imports only the standard library and fsm.
package split

//go:generate go tool fsmgen generate order.yaml
