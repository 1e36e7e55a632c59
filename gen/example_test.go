package gen_test

import (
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
