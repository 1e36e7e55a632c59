package gen_test

import (
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	"gopkg.in/yaml.v3"

	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/internal/testkit/long"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
	"github.com/fsmkit/fsmkit/spec"
)

var thorough = flag.Bool("thorough", false, "also prove the planted specs without their bugs, and run their generated tests")

// A plantedBug is an item of testdata/prove.planted.yaml.
type plantedBug struct {
	Name, Spec, Finds string
	Setup             [][2]string
	Bug               [2]string
}

var (
	machineName = regexp.MustCompile(`(?m)^machine: .*`)
	specTypes   = regexp.MustCompile(`\b(Limits|Intent|Fault|Answer\b)`)
)

// plant returns the bugs, and a file for each, which can share a package with the others.
func plant(t *testing.T, withBugs bool) (bugs []plantedBug, files []txtar.File) {
	if err := yaml.Unmarshal([]byte(readText(t, "testdata/prove.planted.yaml")), &bugs); err != nil {
		t.Fatal(err)
	}
	for i, bug := range bugs {
		text, edits := readText(t, "../"+bug.Spec), bug.Setup
		if withBugs {
			edits = append(edits, bug.Bug)
		}
		for _, edit := range edits {
			if n := strings.Count(text, edit[0]); n != 1 {
				t.Fatalf("%s: the spec has %q %d times", bug.Name, edit[0], n)
			}
			text = strings.Replace(text, edit[0], edit[1], 1)
		}
		text = specTypes.ReplaceAllString(machineName.ReplaceAllString(text, fmt.Sprint("machine: bug", i)), fmt.Sprintf("Bug%d$1", i))
		files = append(files, txtar.File{Name: fmt.Sprintf("bug%d.yaml", i), Data: []byte(text)})
	}
	return bugs, files
}

// plantedPackage returns a directory with the one helper that the examples call.
func plantedPackage(t *testing.T) string {
	dir := filepath.Join(scratch.Module(t), "planted")
	scratch.Write(t, filepath.Join(dir, "task.go"), []byte(readText(t, "../examples/lifecycles/mcptask/task.go")))
	return dir
}

func provePlanted(t *testing.T, files []txtar.File) []*gen.Proof {
	var machines []*spec.Machine
	for _, file := range files {
		machines = append(machines, parse(t, file.Name, string(file.Data)))
	}
	return prove(t, gen.ProveOptions{Dir: plantedPackage(t)}, machines...)
}

func TestProofsFindThePlantedBugs(t *testing.T) {
	long.Only(t)
	needSolver(t)
	t.Parallel()
	bugs, files := plant(t, true)
	for i, proof := range provePlanted(t, files) {
		found := slices.IndexFunc(proof.Results, func(r gen.ProofResult) bool { return r.Check == bugs[i].Finds && r.Verdict == "broken" })
		if found < 0 {
			t.Errorf("%s: no %s is broken:\n%s", bugs[i].Name, bugs[i].Finds, notProved(proof))
		} else {
			t.Logf("%s:\n%s", bugs[i].Name, proof.Results[found])
		}
	}
}

// This shows that each finding above comes from the planted bug.
func TestPlantedSpecsAreProvedWithoutTheirBugs(t *testing.T) {
	if !*thorough {
		t.Skip("pass -thorough to run it")
	}
	bugs, files := plant(t, false)
	for i, proof := range provePlanted(t, files) {
		if faults := notProved(proof); faults != "" {
			t.Errorf("%s:\n%s", bugs[i].Name, faults)
		}
	}
}

// The manual compares the two, so this holds it to its figure.
func TestGeneratedTestsFindSomeOfThePlantedBugs(t *testing.T) {
	if !*thorough {
		t.Skip("pass -thorough to run it")
	}
	bugs, files := plant(t, true)
	dir := plantedPackage(t)
	generateFiles(t, files, dir, isError)
	outcomes, found := goTest(t, dir, "-vet=off", scratch.Unoptimised), 0
	for i, bug := range bugs {
		if o := outcomes[testOf(files[i])]; o.verdict == "fail" {
			found++
			t.Logf("found %s:\n%s", bug.Name, o.log)
		} else {
			t.Logf("missed %s", bug.Name)
		}
	}
	if figure := fmt.Sprintf("the generated tests find %d", found); !strings.Contains(readText(t, "../docs/proving.md"), figure) {
		t.Errorf("docs/proving.md should say that %s", figure)
	}
}
