package docs_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/internal/testkit/long"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
	"github.com/fsmkit/fsmkit/spec"
)

// TestChangingASpec follows that page. Each section starts from its one whole spec. A diff
// block edits the spec, a console block compares it with the one before, and a json block has
// a stored value and what the edited spec loads it as.
func TestChangingASpec(t *testing.T) {
	long.Only(t)
	t.Parallel()
	dir := scratch.Module(t)
	fsmgen := strings.TrimSpace(scratch.Go(t, dir, "tool", "-n", "fsmgen"))
	var base, calls, want string
	var edited []*spec.Machine
	for section := range strings.SplitSeq(read(t, "docs/changing-a-spec.md"), "\n## ") {
		older, newer := base, base
		for _, b := range blocksIn(section) {
			switch b.language {
			case "yaml":
				base = b.text
			case "diff":
				older, newer = newer, patch(t, newer, b.text)
				m, findings := spec.Parse("order.yaml", []byte(strings.Replace(newer, "machine: order", fmt.Sprint("machine: order", len(edited)), 1)))
				if edited = append(edited, m); len(findings) > 0 {
					t.Fatalf("%v\n%s", findings, newer)
				}
			case "console":
				scratch.Write(t, filepath.Join(dir, "old.yaml"), []byte(older))
				scratch.Write(t, filepath.Join(dir, "order.yaml"), []byte(newer))
				line, output, _ := strings.Cut(b.text, "\n")
				cmd := exec.Command(fsmgen, strings.Fields(strings.TrimPrefix(line, "$ fsmgen"))...)
				cmd.Dir = dir
				if got, err := cmd.Output(); err != nil || string(got) != output {
					t.Errorf("%s\nended with %v and printed %sfor\n%s", b.text, err, got, newer)
				}
			case "json":
				stored, loaded, _ := strings.Cut(b.text, "\n")
				calls, want = calls+fmt.Sprintf("load(new(Order%d), %q)\n", len(edited)-1, stored), want+loaded
			}
		}
	}
	files, findings, err := gen.Generate(gen.Options{Dir: dir, Package: "main"}, edited...)
	if err != nil || len(findings) > 0 || want == "" {
		t.Fatal(err, findings, want)
	}
	for _, file := range files {
		scratch.Write(t, file.Path, file.Content)
	}
	scratch.Write(t, filepath.Join(dir, "main.go"), fmt.Appendf(nil, loader, calls))
	if got := scratch.Go(t, dir, "run", scratch.Unoptimised, "."); got != want {
		t.Errorf("the values load as\n%sand the page has\n%s", got, want)
	}
}

const loader = `package main

import ("cmp"; "encoding/json"; "os")

func load(m any, stored string) {
	if err := cmp.Or(json.Unmarshal([]byte(stored), m), json.NewEncoder(os.Stdout).Encode(m)); err != nil {
		panic(err)
	}
}

func main() { %s }
`

// patch applies the parts of a diff, which are parted by lines of @@.
func patch(t *testing.T, text, diff string) string {
	for part := range strings.SplitSeq(diff, "@@\n") {
		var before, after string
		for line := range strings.Lines(part) {
			if line[0] != '+' {
				before += line[1:]
			}
			if line[0] != '-' {
				after += line[1:]
			}
		}
		if strings.Count(text, before) != 1 {
			t.Fatalf("%s\ndoes not fit one place in\n%s", part, text)
		}
		text = strings.Replace(text, before, after, 1)
	}
	return text
}
