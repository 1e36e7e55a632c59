// Package regional is package unsplit with its states in a region, beside new ones. It
// imports only the standard library and fsm.
package regional

//go:generate go tool fsmgen generate order.yaml
