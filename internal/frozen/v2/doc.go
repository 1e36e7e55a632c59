// Package claim has a spec and a program of the second release, which added statecharts. The
// program has to go on working after go generate.
package claim

//go:generate go run ../../../cmd/fsmgen generate --tests claim.yaml
