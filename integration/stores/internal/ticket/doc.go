// Package ticket is a machine with an index of every type. It imports only the
// standard library and fsm.
package ticket

//go:generate go tool fsmgen generate ticket.yaml
