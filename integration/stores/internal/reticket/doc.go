// Package reticket is the machine of package ticket with new names for a state, an
// indexed field and an enum's value. It imports only the standard library and fsm.
package reticket

//go:generate go tool fsmgen generate ticket.yaml
