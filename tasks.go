// Package fsmkit holds the spec of a supervised task. The toolkit itself is in the packages
// below it: start with cmd/fsmgen and fsm.
package fsmkit

import _ "embed"

// TaskSpec is the text of tasks.yaml, which "fsmgen init --task" copies.
//
//go:embed tasks.yaml
var TaskSpec string
