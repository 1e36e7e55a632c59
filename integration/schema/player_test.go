package schema_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/internal/testkit/randomspec"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
	"github.com/fsmkit/fsmkit/spec"
)

// A value is the JSON of a machine or of an event, as testdata/player reads and prints it.
type value struct {
	Machine string
	IsEvent bool
	JSON    json.RawMessage
	Error   string
}

// An export is a machine's schema, as text and compiled.
type export struct {
	text           []byte
	machine, event *jsonschema.Schema
}

// A player is testdata/player, built with its own specs and with random ones.
type player struct {
	program string
	// exports has the schemas by the machines' Go names.
	exports map[string]export
}

func buildPlayer(t *testing.T) *player {
	t.Setenv("GOWORK", "off")
	dir := scratch.Module(t)
	// Random specs import the test kit, which only a module under this path may do.
	scratch.Go(t, dir, "mod", "edit", "-module", "github.com/fsmkit/fsmkit/player")
	must(t, os.CopyFS(dir, os.DirFS("testdata/player")))
	var machines []*spec.Machine
	for _, name := range []string{"parcel", "kinds", "opaque", "chart"} {
		m, findings, err := spec.Load(filepath.Join(dir, name+".yaml"))
		succeed(t, findings, err)
		machines = append(machines, m)
	}
	for _, number := range randomspec.Numbers(2) {
		machines = append(machines, randomspec.Parse(t, randomspec.Draw(number, randomspec.Statechart), spec.Parse))
	}
	files, findings, err := gen.Generate(gen.Options{Dir: dir}, machines...)
	succeed(t, findings, err)
	// The first four go on disk now, since they use each other's types. The others would slow each export.
	for _, file := range files[:4] {
		scratch.Write(t, file.Path, file.Content)
	}
	p := &player{filepath.Join(dir, "player.exe"), map[string]export{}}
	list := []byte("package main\n")
	for _, m := range machines {
		name, e := exportOf(t, dir, m)
		p.exports[name] = e
		list = fmt.Appendf(list, "func init() { add(%[1]q, %[1]sMachine, New%[1]s) }\n", name)
	}
	for _, file := range append(files[4:], gen.File{Path: filepath.Join(dir, "list.go"), Content: list}) {
		scratch.Write(t, file.Path, file.Content)
	}
	scratch.Go(t, dir, "build", scratch.Unoptimised, "-ldflags=-s", "-o", p.program)
	return p
}

// exportOf also validates the schema against that of draft 2020-12.
func exportOf(t *testing.T, dir string, m *spec.Machine) (goName string, e export) {
	text, findings, err := gen.JSONSchema(gen.Options{Dir: dir}, m)
	succeed(t, findings, err)
	document := parse(t, text)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	compiler.AssertContent()
	must(t, compiler.AddResource("machine.json", document))
	machine := compiler.MustCompile("machine.json")
	return machine.Title, export{text, machine, compiler.MustCompile("machine.json#/$defs/" + machine.Title + "Event")}
}

func (p *player) run(t *testing.T, command string, given []value) (printed []value) {
	var in bytes.Buffer
	for _, v := range given {
		must(t, json.NewEncoder(&in).Encode(v))
	}
	cmd := exec.Command(p.program, command)
	cmd.Stdin, cmd.Stderr = &in, os.Stderr
	out, err := cmd.Output()
	must(t, err)
	for line := range bytes.Lines(out) {
		var v value
		must(t, json.Unmarshal(line, &v))
		printed = append(printed, v)
	}
	return printed
}

func (p *player) schemaOf(v value) *jsonschema.Schema {
	if v.IsEvent {
		return p.exports[v.Machine].event
	}
	return p.exports[v.Machine].machine
}

func parse(t *testing.T, text []byte) any {
	t.Helper()
	tree, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	must(t, err)
	return tree
}

func succeed(t *testing.T, findings []spec.Finding, err error) {
	t.Helper()
	if errs := slices.DeleteFunc(findings, func(f spec.Finding) bool { return f.Warning }); err != nil || len(errs) > 0 {
		t.Fatal(err, errs)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
