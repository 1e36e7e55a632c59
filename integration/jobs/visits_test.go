package jobs

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/integration/jobs/internal/visits"
	"github.com/fsmkit/fsmkit/internal/testkit/long"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
	"github.com/fsmkit/fsmkit/spec"
)

var specs = flag.Int("specs", 3, "how many specs to draw")

const (
	integration = "github.com/fsmkit/fsmkit/integration"
	// drawnPath is a module path from which package visits may be imported.
	drawnPath = integration + "/jobs/drawn"
)

// It runs on PostgreSQL too if there is a server. Package visits says what it checks, and has the flag -scripts.
func TestClocksAndWorkAgreeWithAModelAlsoOnPostgres(t *testing.T) {
	long.Only(t)
	t.Setenv("GOWORK", "off")
	dir := drawnModule(t)
	var imports, machines bytes.Buffer
	for number := range *specs {
		machines.WriteString("[3]visits.Machine{")
		for version, drawn := range visits.Draw(number) {
			name := fmt.Sprintf("spec%dv%d", number, version)
			generate(t, filepath.Join(dir, name), drawn.YAML())
			fmt.Fprintf(&imports, "import %q\n", drawnPath+"/"+name)
			fmt.Fprintf(&machines, "visits.Bind(%s.DrawnMachine), ", name)
		}
		machines.WriteString("},\n")
	}
	scratch.Write(t, filepath.Join(dir, "drawn_test.go"), fmt.Appendf(nil,
		"package drawn\nimport \"testing\"\nimport %q\n%sfunc Test(t *testing.T) { visits.Run(t,\n%s) }\n", integration+"/jobs/internal/visits", &imports, &machines))
	t.Log(scratch.Go(t, dir, "test", scratch.Unoptimised, "-vet=off", "-v", "-timeout=0", ".", "-scripts="+flag.Lookup("scripts").Value.String()))
}

// drawnModule returns the directory of a module that has all that this one does.
func drawnModule(t *testing.T) string {
	dir, here := t.TempDir(), must(filepath.Abs(".."))
	mod := bytes.Replace(must(os.ReadFile("../go.mod")), []byte(integration), []byte(drawnPath), 1)
	mod = bytes.ReplaceAll(mod, []byte("=> ../"), []byte("=> "+filepath.ToSlash(filepath.Dir(here))+"/"))
	scratch.Write(t, filepath.Join(dir, "go.mod"), fmt.Appendf(mod, "\nrequire %[1]s v0.0.0\nreplace %[1]s => %[2]q\n", integration, here))
	scratch.Write(t, filepath.Join(dir, "go.sum"), must(os.ReadFile("../go.sum")))
	return dir
}

func generate(t *testing.T, dir string, text []byte) {
	isError := func(f spec.Finding) bool { return !f.Warning }
	scratch.Write(t, filepath.Join(dir, "doc.go"), []byte("package "+filepath.Base(dir)+"\n"))
	parsed, findings := spec.Parse("drawn.yaml", text)
	if slices.ContainsFunc(findings, isError) {
		t.Fatalf("%v\n%s", findings, text)
	}
	files, findings, err := gen.Generate(gen.Options{Dir: dir}, parsed)
	if err != nil || slices.ContainsFunc(findings, isError) {
		t.Fatalf("%v %v\n%s", err, findings, text)
	}
	for _, file := range files {
		scratch.Write(t, file.Path, file.Content)
	}
}
