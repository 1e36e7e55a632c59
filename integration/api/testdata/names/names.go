// Package names uses a machine's definition, and nothing more.
package names

import "github.com/fsmkit/fsmkit/generated"

func Name() string { return generated.TaskMachine.Name() }
