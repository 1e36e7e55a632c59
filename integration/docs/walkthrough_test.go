package docs_test

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
)

// TestWalkthroughs follows each page as a reader would, in an empty directory,
// with $FSMKIT standing for the clone.
func TestWalkthroughs(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no sh")
	}
	clone, err := filepath.Abs(root)
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range pages(t) {
		steps := blocks(t, page)
		if !slices.ContainsFunc(steps, func(b block) bool { return b.run || b.title != "" }) {
			continue
		}
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			dir, pending := t.TempDir(), ""
			for i, b := range steps {
				if b.title != "" {
					scratch.Write(t, filepath.Join(dir, b.title), []byte(b.text))
					pending = b.title
				}
				if b.run {
					walk(t, dir, clone, b, steps[i+1:])
					pending = ""
				}
			}
			if pending != "" {
				t.Errorf("no command follows %s", pending)
			}
		})
	}
}

// walk runs a block. If a text block is next, that is what the commands print:
// their standard output or, if they fail, their standard error.
func walk(t *testing.T, dir, clone string, b block, rest []block) {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command("sh", "-ec", b.text)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	cmd.Env = append(cmd.Environ(), "FSMKIT="+clone)
	err := cmd.Run()
	got, shown := stdout.String(), len(rest) > 0 && rest[0].language == "text"
	if err != nil {
		got = stderr.String()
	}
	if shown && got != rest[0].text || !shown && err != nil {
		t.Fatalf("%s\nended with %v and printed\n%s%s", b.text, err, &stdout, &stderr)
	}
}
