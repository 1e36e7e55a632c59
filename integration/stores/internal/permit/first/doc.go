// Package first has a permit with two regions and two timeouts.
package first

//go:generate go tool fsmgen generate permit.yaml
