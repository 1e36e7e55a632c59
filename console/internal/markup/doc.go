// Package markup is a machine for tests, with markup in every name and text that a spec can have.
package markup

//go:generate go tool fsmgen generate markup.yaml
