package spec_test

import (
	"fmt"

	"github.com/fsmkit/fsmkit/spec"
)

func ExampleParse() {
	_, findings := spec.Parse("door.yaml", []byte(`machine: door
initial: closed
states: [closed, open]
transitions:
  - {from: closed, event: open, to: opne}
`))
	for _, finding := range findings {
		fmt.Println(finding)
	}
	// Output:
	// door.yaml:5:37: unknown state "opne"; did you mean "open"? [unknown-name]
	//       - {from: closed, event: open, to: opne}
	//                                         ^
}

func ExampleMachine_Files() {
	build, _ := spec.Parse("build.yaml", []byte(`machine: build
initial: clone
states:
  clone: {use: retry.yaml}
`))
	fmt.Println(build.Files())
	// Output: [build.yaml retry.yaml]
}
