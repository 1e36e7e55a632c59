// Package instance tests fsm.Instance on real time, with tools that the root
// module must not depend on: a linearizability checker and a leak detector.
package instance

//go:generate go tool fsmgen generate latch.yaml lease.yaml
