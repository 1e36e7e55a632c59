package gen_test

import (
	"context"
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

// This needs the z3 program. A counter whose limit is zero breaks the invariant on its first move.
func ExampleProve() {
	counter, findings := spec.Parse("counter.yaml", []byte(`
machine: counter
data: {limit: int, count: {type: int, start: 0}}
invariants: {within_limit: data.count <= data.limit}
initial: counting
states: {counting: , stopped: {final: true}}
transitions:
  - {from: counting, event: add, guard: data.count <= data.limit, set: {count: data.count + 1}}
  - {from: counting, event: stop, to: stopped}
`))
	proofs, more, err := gen.Prove(context.Background(), gen.ProveOptions{Dir: "counters"}, counter)
	if err != nil || proofs == nil {
		log.Fatal(err, findings, more)
	}
	for _, result := range proofs[0].Results {
		if result.Verdict != gen.VerdictProved {
			fmt.Println(result)
		}
	}
}
