// Package engines measures durable steps beside a workflow engine. It is a module of its own, because
// DBOS would raise the versions that the other tests of the SQLite driver run on.
package engines

//go:generate go tool fsmgen generate run.yaml
