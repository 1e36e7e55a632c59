package randomspec

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"

	"github.com/fsmkit/fsmkit/internal/testkit/driver"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
)

const (
	driverPath = "github.com/fsmkit/fsmkit/internal/testkit/driver"
	// batchPath is a module path from which the driver may be imported.
	batchPath = "github.com/fsmkit/fsmkit/batch"
)

// A Batch is a running program that holds the generated code of many specs.
type Batch struct {
	scripts      *gob.Encoder
	observations *gob.Decoder
}

// StartBatch generates, vets, compiles and starts the machines, until the test ends.
func StartBatch[Spec any](t *testing.T, machines []*Machine, parse Parser[Spec]) *Batch {
	for _, m := range machines {
		Parse(t, m, parse) // for its false claims to be taken out
	}
	dir := scratch.Module(t)
	scratch.Go(t, dir, "mod", "edit", "-module", batchPath)
	scratch.Write(t, filepath.Join(dir, "main.go"), []byte("package main\n"))
	generate(t, dir, machines)
	scratch.Write(t, filepath.Join(dir, "main.go"), mainFile(machines))
	scratch.Go(t, dir, "vet")
	scratch.Go(t, dir, "build", scratch.Unoptimised, "-ldflags=-s", "-o", "driver.exe")

	cmd := exec.Command(filepath.Join(dir, "driver.exe"))
	cmd.Stderr = os.Stderr
	stdin, err := cmd.StdinPipe()
	must(t, err)
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		must(t, stdin.Close())
		must(t, cmd.Wait())
	})
	return &Batch{gob.NewEncoder(stdin), gob.NewDecoder(stdout)}
}

// Play returns what the generated code makes of a script.
func (b *Batch) Play(t rapid.TB, script driver.Script) (seen []driver.Observation) {
	must(t, b.scripts.Encode(script))
	must(t, b.observations.Decode(&seen))
	return seen
}

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// generate writes all the machines into one package.
func generate(t *testing.T, dir string, machines []*Machine) {
	args := []string{"tool", "fsmgen", "generate"}
	for _, m := range machines {
		scratch.Write(t, filepath.Join(dir, m.file()), m.YAML())
		args = append(args, m.file())
	}
	scratch.Go(t, dir, args...)
}

// mainFile compiles only if the generator chose the Go names that were expected.
func mainFile(machines []*Machine) []byte {
	var b bytes.Buffer
	fmt.Fprintf(&b, "package main\nimport %q\n", driverPath)
	b.WriteString("func main() { driver.Serve(map[string]driver.Machine{\n")
	for _, m := range machines {
		fmt.Fprintf(&b, "%[1]q: {Definition: %[1]sMachine, New: New%[1]s, Restore: Restore%[1]s, States: map[string]any{\n", m.goName)
		for _, s := range m.states() {
			fmt.Fprintf(&b, "%[2]q: %[1]sState%[2]s,\n", m.goName, s.goName)
		}
		b.WriteString("}, Events: map[string]any{\n")
		for _, e := range m.events {
			fmt.Fprintf(&b, "%[2]q: %[1]sEvent%[2]s{},\n", m.goName, e.goName)
		}
		histories := mapped(m.histories(), func(h *state) string { return h.goName })
		fmt.Fprintf(&b, "}, Histories: %#v, Renamed: %#v, Statechart: %t},\n", histories, m.renamed, m.keys != Nested)
	}
	b.WriteString("})}\n")
	return b.Bytes()
}
