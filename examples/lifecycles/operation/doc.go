// Package operation is a lifecycle to copy for background work that can be
// cancelled. It imports only fsm.
package operation

//go:generate go tool fsmgen generate --tests operation.yaml
