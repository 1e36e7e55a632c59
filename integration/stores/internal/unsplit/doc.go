// Package unsplit is a machine that packages split and regional are later specs of. It
// imports only the standard library and fsm.
package unsplit

//go:generate go tool fsmgen generate order.yaml
