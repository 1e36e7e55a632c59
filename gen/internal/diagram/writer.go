package diagram

import (
	"bytes"
	"fmt"
	"strings"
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
