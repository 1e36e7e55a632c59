// Package chart is an order with regions, a held event and a list of timeouts. It
// imports only the standard library and fsm.
package chart

//go:generate go tool fsmgen generate order.yaml
