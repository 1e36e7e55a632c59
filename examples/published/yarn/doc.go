// Package yarn is the lifecycle of a Hadoop YARN container, as a spec with a
// guard, and with final states that ignore some events. It imports only fsm.
package yarn

//go:generate go tool fsmgen generate --tests container.yaml
