package gen

import (
	"github.com/fsmkit/fsmkit/gen/internal/export"
	"github.com/fsmkit/fsmkit/spec"
)

// JSONSchema returns a JSON Schema, of draft 2020-12, for the JSON that a machine's
// generated code writes. Its "$defs" have the arguments of each event, under the name
// of the event's Go type.
//
// It reads the package as [Generate] does, and its findings and error are the same.
// If the spec has an error, there is no schema.
func JSONSchema(options Options, machine *spec.Machine) ([]byte, []spec.Finding, error) {
	c := newCompilation(options, machine)
	files, err := c.run()
	if files == nil {
		return nil, c.report.Findings(), err
	}
	schema, err := export.JSONSchema(c.pkg, c.typed[0])
	return schema, c.report.Findings(), err
}
