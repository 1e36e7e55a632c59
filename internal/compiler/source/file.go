// Package source holds the text of a spec, places in it, and what the compiler
// has to say about them. It imports only the standard library.
package source

import (
	"fmt"
	"strings"
	"unicode"
)

// A File is the text of a spec or of a Go file.
type File struct {
	Name string
	// UsedAt is where another spec uses this one, if that is how it was reached.
	UsedAt Pos
	// prefix is what those uses put before the names of its states, fields and events.
	prefix string
	lines  [][]rune
	// written has the Go that a use has rewritten, by its line and column.
	written map[[2]int]string
}

// lineBreaks are those of YAML 1.1, by which the parser counts lines.
var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n")

// NewFile splits text into lines.
func NewFile(name, text string) *File {
	f := &File{Name: name}
	for line := range strings.SplitSeq(lineBreaks.Replace(text), "\n") {
		f.lines = append(f.lines, []rune(line))
	}
	return f
}

// Lines returns the number of lines.
func (f *File) Lines() int { return len(f.lines) }

// Line returns line n, counted from 1, or nothing if there is none.
func (f *File) Line(n int) []rune {
	if n < 1 || n > len(f.lines) {
		return nil
	}
	return f.lines[n-1]
}

// At returns a place in the file.
func (f *File) At(line, column int) Pos {
	return Pos{File: f, Line: max(line, 1), Column: max(column, 1)}
}

// A Pos is a place in a file. Both numbers start at 1, and columns count
// characters.
type Pos struct {
	File         *File
	Line, Column int
}

func (p Pos) String() string { return fmt.Sprintf("%s:%d:%d", p.File.Name, p.Line, p.Column) }

// IsValid reports whether p is a place, and not the zero Pos.
func (p Pos) IsValid() bool { return p.File != nil }

// Before reports whether p comes before q in one file.
func (p Pos) Before(q Pos) bool {
	return p.File == q.File && (p.Line < q.Line || p.Line == q.Line && p.Column < q.Column)
}

// Rest returns the line from p to its end.
func (p Pos) Rest() []rune {
	line := p.File.Line(p.Line)
	return line[min(p.Column-1, len(line)):]
}

// Within returns the place of the byte at offset in text, a scalar whose
// content starts at p. YAML may have unquoted, unindented or folded it, so its
// visible characters are matched against those of the file in order.
func (p Pos) Within(text string, offset int) Pos {
	text, offset = p.asWritten(text, offset)
	at, found := p, p
	for i, r := range text {
		if unicode.IsSpace(r) {
			continue
		}
		for rest := at.Rest(); len(rest) == 0 || rest[0] != r; rest = at.Rest() {
			switch {
			case len(rest) > 0:
				at.Column++
			case at.Line < p.File.Lines():
				at.Line, at.Column = at.Line+1, 1
			default:
				return p
			}
		}
		found = at
		if i >= offset {
			break
		}
		at.Column++
	}
	return found
}
