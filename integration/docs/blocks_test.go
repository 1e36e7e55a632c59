// Package docs_test keeps the README and the pages under docs/ true.
package docs_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const (
	root  = "../.."
	index = "docs/README.md"
	// Every page beside this one goes on from where its steps end.
	howToSetUp = "docs/how-to/README.md"
)

// A block is fenced code. Words after the language, which renderers ignore, say
// what the tests do with it:
//
//	```go title=main.go    a whole file of a walkthrough
//	```sh run              commands of a walkthrough; a text block after it is their output
type block struct {
	language, title string
	run             bool
	text            string
}

var fence = regexp.MustCompile("(?ms)^ *```(\\w*)( run| title=\\S+)?\n(.*?)^ *```$")

func blocks(t *testing.T, page string) []block { return blocksIn(read(t, page)) }

func blocksIn(text string) []block {
	var found []block
	for _, match := range fence.FindAllStringSubmatch(text, -1) {
		b := block{language: match[1], run: match[2] == " run", text: match[3]}
		if title, ok := strings.CutPrefix(match[2], " title="); ok {
			b.title = title
		}
		found = append(found, b)
	}
	return found
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(root, path))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func pages(t *testing.T) []string {
	var all []string
	for _, pattern := range []string{"README.md", "docs/*.md", "docs/how-to/*.md"} {
		found, err := fs.Glob(os.DirFS(root), pattern)
		if err != nil || len(found) == 0 {
			t.Fatalf("no pages match %s: %v", pattern, err)
		}
		all = append(all, found...)
	}
	return all
}

// sources returns the text of the repository's files by extension.
func sources(t *testing.T) map[string][]string {
	found := map[string][]string{}
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch extension := filepath.Ext(path); {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case extension == ".go" || extension == ".yaml":
			found[extension[1:]] = append(found[extension[1:]], read(t, path))
		}
		return nil
	})
	if err != nil || found["go"] == nil || found["yaml"] == nil {
		t.Fatal("found no Go or no YAML:", err)
	}
	return found
}
