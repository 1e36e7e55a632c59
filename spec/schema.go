package spec

import _ "embed" // for the schema

//go:embed schema.json
var schema string

// Schema returns the JSON Schema (draft 7) of a spec, for completion and hints
// in editors. It accepts every valid spec, and checks only shapes: names,
// expressions and the graph are for [Parse].
func Schema() []byte { return []byte(schema) }
