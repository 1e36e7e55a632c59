package play

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// sources has a stamp for each file and package directory that a build was made from.
type sources map[string]string

// add reports whether any path is new. It must come before the reading, so that a save in between is not missed.
func (s sources) add(paths ...string) bool {
	before := len(s)
	for _, path := range paths {
		if _, known := s[path]; !known {
			s[path] = stamp(path)
		}
	}
	return len(s) > before
}

func (s sources) changed() bool {
	for path, was := range s {
		if stamp(path) != was {
			return true
		}
	}
	return false
}

// stamp returns text that changes when a file does, or any Go file but the tests in a directory.
func stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return err.Error()
	}
	if !info.IsDir() {
		return fmt.Sprintln(path, info.Size(), info.ModTime().UnixNano())
	}
	var all strings.Builder
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		if name := entry.Name(); filepath.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go") {
			all.WriteString(stamp(filepath.Join(path, name)))
		}
	}
	return all.String()
}
