// Package reworked is the machine of package order after edits that leave stored entries
// with work for Upgrade. It imports only the standard library and fsm.
package reworked

//go:generate go tool fsmgen generate order.yaml
