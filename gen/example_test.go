package gen_test

import (
	"encoding/json"
	"fmt"
	"log"
	"path/filepath"

	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/spec"
)

func ExampleGenerate() {
	door, findings := spec.Parse("door.yaml", []byte(`
machine: door
initial: closed
states: [closed, open]
transitions:
  - {from: closed, event: open, to: open}
  - {from: open, event: close, to: closed}
`))
	files, more, err := gen.Generate(gen.Options{Dir: "house"}, door)
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range append(findings, more...) {
		fmt.Println(finding)
	}
	for _, file := range files {
		fmt.Println(filepath.ToSlash(file.Path))
	}
	// Output: house/door_fsm.go
}

func ExampleJSONSchema() {
	door, findings := spec.Parse("door.yaml", []byte(`
machine: door
initial: closed
states: [closed, open]
events: {open: {args: {code: string}}, close: }
transitions:
  - {from: closed, event: open, to: open}
  - {from: open, event: close, to: closed}
`))
	text, more, err := gen.JSONSchema(gen.Options{Dir: "house"}, door)
	if err != nil || text == nil {
		log.Fatal(err, findings, more)
	}
	var schema struct {
		Defs map[string]struct{ Required []string } `json:"$defs"`
	}
	if err := json.Unmarshal(text, &schema); err != nil {
		log.Fatal(err)
	}
	fmt.Println(schema.Defs["DoorStateOpen"].Required, schema.Defs["DoorEventOpen"].Required)
	// Output: [state version data] [code]
}
