package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A Finding is an error or a warning at a place in a file.
type Finding struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Warning bool   `json:"warning"`
	Rule    string `json:"rule"`
	Message string `json:"message"`

	// excerpt is the source line and a caret under the column.
	excerpt string
}

// String returns "file:line:col: message [rule]", the source line and a caret.
func (f Finding) String() string {
	severity := ""
	if f.Warning {
		severity = "warning: "
	}
	return fmt.Sprintf("%s:%d:%d: %s%s [%s]%s", f.File, f.Line, f.Column, severity, f.Message, f.Rule, f.excerpt)
}

// Sort puts findings in the order of their places.
func Sort(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
}

// excerptReach is how many characters are shown on each side of the caret.
const excerptReach = 120

func excerpt(p Pos) string {
	line := p.File.Line(p.Line)
	if len(line) == 0 {
		return ""
	}
	column := min(p.Column-1, len(line))
	start, end := max(column-excerptReach, 0), min(column+excerptReach, len(line))
	indent := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, string(line[start:column]))
	return "\n    " + printable(string(line[start:end])) + "\n    " + indent + "^"
}

// printable keeps a file's control characters away from the terminal, and a
// message on one line.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return ' '
		}
		return r
	}, text)
}
