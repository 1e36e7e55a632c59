package play

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/fsmkit/fsmkit/console/internal/inspect"
	"github.com/fsmkit/fsmkit/console/internal/pages"
	"github.com/fsmkit/fsmkit/spec"
)

const (
	mostFindings = 50
	// linesAround are shown on each side of a finding's, up to longestLine bytes of each.
	linesAround = 2
	longestLine = 400
)

// placed returns findings with their lines, errors first.
func placed(findings []spec.Finding) []pages.Finding {
	rank := map[bool]int{true: 1}
	slices.SortStableFunc(findings, func(a, b spec.Finding) int {
		return cmp.Or(rank[a.Warning]-rank[b.Warning], cmp.Compare(a.File, b.File), a.Line-b.Line)
	})
	var all []pages.Finding
	for _, f := range findings[:min(len(findings), mostFindings)] {
		text, _ := os.ReadFile(f.File) // without it, the finding still has its place
		all = append(all, pages.Finding{
			File: f.File, Line: f.Line, Column: f.Column, Warning: f.Warning, Rule: f.Rule, Message: f.Message,
			Source: excerpt(string(text), f.Line, f.Column),
		})
	}
	return all
}

// excerpt returns the lines around a place, with the word there marked.
func excerpt(text string, line, column int) []pages.SourceLine {
	var lines []pages.SourceLine
	number := 0
	for source := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		number++
		if number < line-linesAround || number > line+linesAround {
			continue
		}
		source = inspect.Shorten(strings.TrimRight(source, "\r\n"), longestLine)
		shown := pages.SourceLine{Number: number, Before: source, Marked: number == line}
		if letters := []rune(source); shown.Marked && column >= 1 && column <= len(letters) {
			end := column
			for end < len(letters) && (unicode.IsLetter(letters[end]) || unicode.IsDigit(letters[end]) || letters[end] == '_') {
				end++
			}
			shown.Before, shown.At, shown.After = string(letters[:column-1]), string(letters[column-1:end]), string(letters[end:])
		}
		lines = append(lines, shown)
	}
	return lines
}
