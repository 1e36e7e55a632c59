// Package temporal is the lifecycle of a Temporal activity, as a spec in which
// states and events share names. It imports only fsm.
package temporal

//go:generate go tool fsmgen generate --tests activity.yaml
