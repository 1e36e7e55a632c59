// Package mcptask is the five statuses of an MCP task, as a spec whose
// expressions call a function of its package. It imports only the standard
// library and fsm.
package mcptask

import "slices"

//go:generate go tool fsmgen generate --tests task.yaml

// without builds a new slice, because copies of a machine share the old one.
func without(keys []string, key string) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(k string) bool { return k == key })
}
