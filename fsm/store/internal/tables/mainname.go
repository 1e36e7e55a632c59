package tables

import (
	"fmt"
	"regexp"
	"strings"
)

// maxTableLength leaves room for the longest suffix in the 63 bytes at which
// PostgreSQL cuts a name short.
const maxTableLength = 40

var notInTable = regexp.MustCompile(`[^a-z0-9_]+`)

// MainName returns the name of a machine's main table: the chosen one, or else the default.
func MainName(machine, chosen string) (string, error) {
	if chosen == "" {
		name := "fsm_" + notInTable.ReplaceAllString(strings.ToLower(machine), "_")
		return name[:min(len(name), maxTableLength)], nil
	}
	if len(chosen) > maxTableLength || notInTable.MatchString(chosen) {
		return "", fmt.Errorf("the table name %q is not up to %d lower-case letters, digits and underscores", chosen, maxTableLength)
	}
	return chosen, nil
}
