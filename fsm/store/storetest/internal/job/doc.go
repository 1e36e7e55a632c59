// Package job is the machine that storetest puts in stores. It has what a store
// has to get right: nested states, timeouts of every kind, indexes, and expressions
// that can be made to panic. It imports only the standard library and fsm.
package job

//go:generate go run github.com/fsmkit/fsmkit/cmd/fsmgen generate job.yaml
