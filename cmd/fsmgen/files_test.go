package main

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
)

func TestWriteTouchesOnlyWhatChanged(t *testing.T) {
	dir := t.TempDir()
	past := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	old := map[string]string{"same.go": "new\n", "crlf.go": "new\r\n", "changed.go": "old\n"}
	var files []gen.File
	for name, content := range old {
		path := filepath.Join(dir, name)
		scratch.Write(t, path, []byte(content))
		if err := os.Chtimes(path, past, past); err != nil {
			t.Fatal(err)
		}
		files = append(files, gen.File{Path: path, Content: []byte("new\n")})
	}
	if err := write(files); err != nil {
		t.Fatal(err)
	}
	entries, err := os.ReadDir(dir)
	if err != nil || len(entries) != len(old) {
		t.Fatalf("the directory holds %v (%v)", entries, err)
	}
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			t.Fatal(err)
		}
		if touched := !info.ModTime().Equal(past); touched != (entry.Name() == "changed.go") {
			t.Errorf("%s: touched is %t", entry.Name(), touched)
		}
	}
}

func TestFailedWriteChangesNothing(t *testing.T) {
	dir := t.TempDir()
	first := filepath.Join(dir, "first.go")
	scratch.Write(t, first, []byte("old\n"))
	err := write([]gen.File{{Path: first, Content: []byte("new\n")}, {Path: filepath.Join(first, "second.go"), Content: []byte("new\n")}})
	content, _ := os.ReadFile(first)
	if entries, _ := os.ReadDir(dir); err == nil || string(content) != "old\n" || len(entries) != 1 {
		t.Errorf("got %v, with %q in the first file and the entries %v", err, content, entries)
	}
}
