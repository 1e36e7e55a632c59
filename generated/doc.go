// Package generated is the life of a supervised task: tasks.yaml, compiled.
//
// It imports only fsm and the standard library.
package generated

//go:generate go run ../cmd/fsmgen generate --tests ../tasks.yaml
