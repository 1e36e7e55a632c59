// Package life is an edited copy of tasks.yaml, for the supervisor's tests. It has a pause, a
// retry, a restart and fields of its own.
package life

//go:generate go run ../../../cmd/fsmgen generate task.yaml
