package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/fsmkit/fsmkit/gen"
)

// onDisk returns the content of a file, or nothing if it does not exist. A
// checkout with Windows line endings is as current as one without.
func onDisk(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")), err
}

func reportStale(w io.Writer, files []gen.File) (verdict error) {
	for _, file := range files {
		old, err := onDisk(file.Path)
		if err != nil {
			return err
		}
		if changes := diff.Diff(file.Path, old, file.Path+" (generated)", file.Content); changes != nil {
			fmt.Fprintf(w, "%s%s is stale; generate it again\n", changes, file.Path)
			verdict = errFindings
		}
	}
	return verdict
}

// write replaces the files that have changed. It stages them all first, so that
// a full disk leaves the old ones as they were.
func write(files []gen.File) error {
	staged := map[string]string{}
	for _, file := range files {
		old, err := onDisk(file.Path)
		if err != nil {
			return err
		}
		if bytes.Equal(old, file.Content) {
			continue
		}
		dir, name := filepath.Split(file.Path)
		if err := os.MkdirAll(filepath.Clean(dir), 0o777); err != nil {
			return err
		}
		// The go command ignores a file whose name starts with a dot.
		staged[file.Path] = filepath.Join(dir, fmt.Sprintf(".%s.%d", name, os.Getpid()))
		defer os.Remove(staged[file.Path])
		if err := os.WriteFile(staged[file.Path], file.Content, 0o666); err != nil {
			return err
		}
	}
	for path, temporary := range staged {
		if err := os.Rename(temporary, path); err != nil {
			return err
		}
	}
	return nil
}
