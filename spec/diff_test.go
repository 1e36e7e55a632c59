package spec_test

import (
	"fmt"
	"log"
	"testing"

	"github.com/fsmkit/fsmkit/spec"
)

func ExampleDiff() {
	before, _ := spec.Parse("old.yaml", []byte(`{machine: door, initial: closed, states: [closed, open]}`))
	after, _ := spec.Parse("new.yaml", []byte(`{machine: door, initial: closed, states: [closed, ajar]}`))
	changes, err := spec.Diff(before, after)
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range changes {
		fmt.Println(change.Breaking, change.Rule)
		fmt.Println(change.Message)
	}
	// Output:
	// true state-removed
	// state "open" is gone, so stored values that have it no longer load; keep it or, if "ajar" is its new name, add was: ["open"] here
}

func ExampleDiffWith() {
	before, _ := spec.Parse("old.yaml", []byte(`{machine: door, initial: closed, states: [closed, open]}`))
	after, _ := spec.Parse("new.yaml", []byte(`{machine: door, initial: closed, states: [closed]}`))
	// No stored door is open, so losing that state is accepted.
	changes, err := spec.DiffWith(before, after, spec.DiffOptions{Allow: []string{"state-removed"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(changes[0].Rule, changes[0].Breaking)
	// Output: state-removed false
}

func TestDiffRefusesASpecWithErrors(t *testing.T) {
	good, _ := spec.Parse("good.yaml", []byte(`{machine: door, initial: closed, states: [closed]}`))
	bad, _ := spec.Parse("bad.yaml", []byte(`{machine: door}`))
	for _, pair := range [][2]*spec.Machine{{good, bad}, {bad, good}} {
		if changes, err := spec.Diff(pair[0], pair[1]); err == nil {
			t.Errorf("got %v", changes)
		}
	}
}
