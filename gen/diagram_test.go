package gen_test

import (
	"fmt"
	"log"

	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/spec"
)

func ExampleDiagram() {
	door, _ := spec.Parse("door.yaml", []byte(`
machine: door
initial: closed
states: [closed, open]
transitions:
  - {from: closed, event: push, to: open}
  - {from: open, event: pull, to: closed}
  - {from: open, event: push, ignore: true}
`))
	table, err := gen.Diagram(gen.DiagramOptions{Format: gen.DiagramTable}, door)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", table)
	// Output:
	// | State | push | pull |
	// | --- | --- | --- |
	// | **closed** (initial) | → open |  |
	// | **open** | ignored | → closed |
}
