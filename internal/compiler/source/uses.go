package source

import (
	"maps"
	"regexp"
	"strings"
)

// CopyFor returns f as it is where another spec uses it, under a prefix. Findings in the copy name that place too.
func (f *File) CopyFor(usedAt Pos, prefix string) *File {
	return &File{Name: f.Name, UsedAt: usedAt, prefix: prefix + f.prefix, lines: f.lines, written: maps.Clone(f.written)}
}

// Unprefixed returns the name of a state, a field or an event as this file has it, without the
// prefix that a use has added.
func (f *File) Unprefixed(name string) string { return strings.TrimPrefix(name, f.prefix) }

// uses returns what a message says of the places that lead to f, innermost first.
func (f *File) uses() string {
	if !f.UsedAt.IsValid() {
		return ""
	}
	return usedAt(f.UsedAt) + f.UsedAt.File.uses()
}

func usedAt(p Pos) string { return " (used at " + p.String() + ")" }

// AddErrors adds the errors of a spec that is used at a place.
func (r *Report) AddErrors(used *Report, at Pos) {
	for _, f := range used.findings {
		f.Message += printable(usedAt(at))
		if !f.Warning && !r.Full() && r.keep(f) {
			r.errors++
		}
	}
}

// Rewritten notes that the Go at p has had names replaced, and was written as text.
func (p Pos) Rewritten(text string) {
	if _, again := p.File.written[p.place()]; again {
		return
	}
	if p.File.written == nil {
		p.File.written = map[[2]int]string{}
	}
	p.File.written[p.place()] = text
}

func (p Pos) place() [2]int { return [2]int{p.Line, p.Column} }

// word matches a name, or any other character.
var word = regexp.MustCompile(`(?s)[\pL\p{Nd}_]+|.`)

// asWritten returns the text at p before any names were replaced, and the same place in it.
func (p Pos) asWritten(text string, offset int) (string, int) {
	written, ok := p.File.written[p.place()]
	if !ok {
		return text, offset
	}
	before := len(word.FindAllStringIndex(text[:min(offset, len(text))], -1))
	if words := word.FindAllStringIndex(written, before+1); before < len(words) {
		return written, words[before][0]
	}
	return written, len(written)
}
