package source

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// longestSuggestion bounds the cost of comparing two names.
const longestSuggestion = 64

// Closest returns the candidate that name is probably a misspelling of.
func Closest(name string, candidates []string) (string, bool) {
	typed := fold(name)
	if len(typed) > longestSuggestion {
		return "", false
	}
	best, least := "", min(len(typed)/3, 3)+1
	if len(typed) == 2 {
		least = 2
	}
	for _, candidate := range candidates {
		known := fold(candidate)
		if candidate == name || max(len(known)-len(typed), len(typed)-len(known)) >= least {
			continue
		}
		if d := distance(typed, known); d < least {
			best, least = candidate, d
		}
	}
	return best, best != ""
}

// DidYouMean returns a suffix for a message about an unknown name, or nothing
// if no candidate is close.
func DidYouMean(name string, candidates []string) string {
	best, ok := Closest(name, candidates)
	switch {
	case !ok:
		return ""
	case strings.ContainsFunc(name+best, func(r rune) bool { return IsOddSpace(r) || unicode.IsMark(r) }):
		return fmt.Sprintf("; did you mean %q? They may look alike, but are %+q and %+q", best, name, best)
	default:
		return fmt.Sprintf("; did you mean %q?", best)
	}
}

// IsOddSpace reports whether r is invisible, or looks like a space but is not
// one to YAML, as text pasted from a web page may have.
func IsOddSpace(r rune) bool { return r != ' ' && unicode.In(r, unicode.Zs, unicode.Cf) }

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

func fold(name string) []rune {
	return slices.DeleteFunc([]rune(separators.Replace(strings.ToLower(name))), unicode.IsMark)
}

// distance counts the insertions, deletions, substitutions and swaps of
// neighbours that turn a into b.
func distance(a, b []rune) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range b {
			substitute := previous[j]
			if a[i] != b[j] {
				substitute++
			}
			row[j+1] = min(substitute, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
