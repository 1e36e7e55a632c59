// Package jobs tests package riverwork with the rest of the toolkit, on real databases. Only its
// tests import more than fsm.
package jobs

//go:generate go tool fsmgen generate order.yaml
