package docs_test

import (
	"bytes"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"testing"

	"github.com/fsmkit/fsmkit/integration/internal/tools"
	"github.com/fsmkit/fsmkit/internal/testkit/long"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
)

// firstSteps is the walkthrough that the quick run follows too.
const firstSteps = "README.md"

// TestWalkthroughs follows each page as a reader would, in an empty directory. The
// how-to pages have one set-up, which is run once and copied for each.
func TestWalkthroughs(t *testing.T) {
	t.Parallel()
	setUp := t.TempDir()
	follow(t, setUp, append(blocks(t, howToSetUp), block{run: true}))
	for _, page := range pages(t) {
		steps := blocks(t, page)
		if page == howToSetUp || page == onPostgres || !slices.ContainsFunc(steps, func(b block) bool { return b.run || b.title != "" }) {
			continue
		}
		t.Run(page, func(t *testing.T) {
			if page != firstSteps {
				long.Only(t)
			}
			t.Parallel()
			dir := t.TempDir()
			if path.Dir(page) == path.Dir(howToSetUp) {
				if err := os.CopyFS(dir, os.DirFS(setUp)); err != nil {
					t.Fatal(err)
				}
			}
			follow(t, dir, steps)
		})
	}
}

// follow saves the files of a walkthrough in dir, and runs its commands there.
func follow(t *testing.T, dir string, steps []block) {
	tools.Need(t, "sh", "install a POSIX shell")
	pending := ""
	for i, b := range steps {
		if b.title != "" {
			scratch.Write(t, filepath.Join(dir, b.title), []byte(b.text))
			pending = b.title
		}
		if b.run {
			walk(t, dir, b, steps[i+1:])
			pending = ""
		}
	}
	if pending != "" {
		t.Errorf("no command follows %s", pending)
	}
}

// walk runs a block, with $FSMKIT standing for the clone. If a text block is next, that
// is what the commands print: their standard output or, if they fail, their standard error.
func walk(t *testing.T, dir string, b block, rest []block) {
	clone, err := filepath.Abs(root)
	if err != nil {
		t.Fatal(err)
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.Command("sh", "-ec", b.text)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	cmd.Env = append(cmd.Environ(), "FSMKIT="+clone)
	err = cmd.Run()
	got, shown := stdout.String(), len(rest) > 0 && rest[0].language == "text"
	if err != nil {
		got = stderr.String()
	}
	if shown && got != rest[0].text || !shown && err != nil {
		t.Fatalf("%s\nended with %v and printed\n%s%s", b.text, err, &stdout, &stderr)
	}
}
