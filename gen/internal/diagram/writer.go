// Package diagram writes a machine as Mermaid, DOT or a Markdown table.
//
// Package picture decides what is drawn. Each format only writes that out and escapes its text.
package diagram

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
)

// A writer writes indented lines.
type writer struct {
	bytes.Buffer
	depth int
}

func (w *writer) linef(format string, args ...any) {
	w.WriteString(strings.Repeat("    ", w.depth))
	fmt.Fprintf(w, format+"\n", args...)
}

func (w *writer) indented(body func()) {
	w.depth++
	body()
	w.depth--
}

// joinEscaped escapes each line, and puts a format's line break between them.
func joinEscaped(lines []string, escape func(string) string, lineBreak string) string {
	escaped := make([]string, len(lines))
	for i, line := range lines {
		escaped[i] = escape(line)
	}
	return strings.Join(escaped, lineBreak)
}

// isInsideWord reports whether runes[i] has a letter or a digit on both sides.
// Markdown leaves such an underscore alone.
func isInsideWord(runes []rune, i int) bool {
	return i > 0 && i+1 < len(runes) && isAlphanumeric(runes[i-1]) && isAlphanumeric(runes[i+1])
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
