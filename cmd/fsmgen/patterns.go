package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// expand returns the files that the arguments name, each once. It expands
// patterns as a shell would, since go generate and Windows do not.
func expand(arguments []string) ([]string, error) {
	var paths []string
	for _, argument := range arguments {
		matches, err := filesMatching(argument)
		if err != nil {
			return nil, err
		}
		for _, match := range matches {
			if !slices.ContainsFunc(paths, func(path string) bool { return filepath.Clean(path) == filepath.Clean(match) }) {
				paths = append(paths, match)
			}
		}
	}
	return paths, nil
}

func filesMatching(pattern string) ([]string, error) {
	if _, err := os.Stat(pattern); err == nil || !strings.ContainsAny(pattern, "*?[") {
		return []string{pattern}, nil
	}
	matches, err := filepath.Glob(pattern)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", pattern, err)
	}
	// *.yaml is not meant to include .golangci.yaml.
	hidden := func(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
	if !hidden(pattern) {
		matches = slices.DeleteFunc(matches, hidden)
	}
	if len(matches) == 0 {
		return nil, fmt.Errorf("no file matches %s", pattern)
	}
	return matches, nil
}
