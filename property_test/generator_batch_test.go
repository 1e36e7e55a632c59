package property_test

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
	"github.com/fsmkit/fsmkit/property_test/testdata/driver"
	"github.com/fsmkit/fsmkit/spec"
)

// A batch is a running program that holds the generated code of many specs.
type batch struct {
	scripts      *gob.Encoder
	observations *gob.Decoder
}

func startBatch(t *testing.T, machines []*machine) *batch {
	dir := newModule(t)
	generate(t, filepath.Join(dir, "machines"), machines)
	scratch.Write(t, filepath.Join(dir, "main.go"), mainFile(machines))
	scratch.Go(t, dir, "vet", "./machines")
	// Optimising would take most of the test's time, and tests only the Go compiler.
	scratch.Go(t, dir, "build", "-gcflags=scratch/...=-N -l -dwarf=false", "-ldflags=-s", "-o", "driver.exe")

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
	return &batch{gob.NewEncoder(stdin), gob.NewDecoder(stdout)}
}

func (b *batch) play(t failer, script driver.Script) (seen []driver.Observation) {
	must(t, b.scripts.Encode(script))
	must(t, b.observations.Decode(&seen))
	return seen
}

// generate writes all the machines into one package.
func generate(t *testing.T, dir string, machines []*machine) {
	var specs []*spec.Machine
	for _, m := range machines {
		src, err := m.yaml()
		must(t, err)
		parsed, findings := spec.Parse(fmt.Sprintf("spec%d.yaml", m.number), src)
		if errs := errorsAmong(findings); len(errs) > 0 {
			t.Fatalf("a valid spec was refused: %v\n%s", errs, src)
		}
		specs = append(specs, parsed)
	}
	files, findings, err := gen.Generate(gen.Options{Dir: dir}, specs...)
	must(t, err)
	if errs := errorsAmong(findings); len(errs) > 0 {
		t.Fatalf("valid specs were refused: %v", errs)
	}
	for _, file := range files {
		scratch.Write(t, file.Path, file.Content)
	}
}

// errorsAmong leaves out the warnings: random specs have unreachable states.
func errorsAmong(findings []spec.Finding) []spec.Finding {
	return filter(findings, func(f spec.Finding) bool { return !f.Warning })
}

// mainFile compiles only if the generator chose the Go names that were expected.
func mainFile(machines []*machine) []byte {
	var b bytes.Buffer
	fmt.Fprintf(&b, "package main\nimport (. \"scratch/machines\"; %q)\n", driverPath)
	b.WriteString("func main() { driver.Serve(map[string]driver.Machine{\n")
	for _, m := range machines {
		fmt.Fprintf(&b, "%[1]q: {Definition: %[1]sMachine, New: New%[1]s, Restore: Restore%[1]s, States: map[string]any{\n", m.goName)
		for _, s := range m.root.descendants() {
			fmt.Fprintf(&b, "%[2]q: %[1]sState%[2]s,\n", m.goName, s.goName)
		}
		b.WriteString("}, Events: map[string]any{\n")
		for _, e := range m.events {
			fmt.Fprintf(&b, "%[2]q: %[1]sEvent%[2]s{},\n", m.goName, e.goName)
		}
		b.WriteString("}},\n")
	}
	b.WriteString("})}\n")
	return b.Bytes()
}
