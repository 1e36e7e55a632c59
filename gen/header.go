package gen

import (
	"errors"
	"fmt"
	"go/build/constraint"
	"go/format"
	"slices"
	"strings"
)

// headerComment returns what goes above the files for [Options.Header], with its blank line.
func headerComment(text string) (string, error) {
	text = strings.Trim(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n"), "\n")
	start := strings.TrimSpace(text)
	if start == "" {
		return "", nil
	}
	if !strings.HasPrefix(start, "//") && !strings.HasPrefix(start, "/*") {
		text = "// " + strings.ReplaceAll(text, "\n", "\n// ")
	}
	isConstraint := func(line string) bool { return constraint.IsGoBuild(line) || constraint.IsPlusBuild(line) }
	if slices.ContainsFunc(strings.Split(text, "\n"), isConstraint) {
		return "", errors.New("the header has a build constraint; give that with --build-constraint")
	}
	// Anything but comments before a package clause is a syntax error.
	const clause = "package p\n"
	formatted, err := format.Source([]byte(text + "\n\n" + clause))
	if err != nil {
		return "", fmt.Errorf("the header must be plain text or only Go comments, in UTF-8: %w", err)
	}
	return strings.TrimSuffix(string(formatted), clause), nil
}
