// Package order is the machine that the console is tested with. It has something of
// all that a page can show: regions, a history, held events, deadlines and every kind of input.
package order

//go:generate go tool fsmgen generate order.yaml
