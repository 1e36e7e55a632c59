package diagram

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/internal/picture"
)

// mermaidConfig keeps Mermaid from wrapping lines again. Version 11 reads the
// first key, and version 13 the second.
const mermaidConfig = `---
config:
  flowchart: {wrappingWidth: 400}
  state: {wrappingWidth: 400}
---
`

// Mermaid returns a state diagram. It sets no colours, so that it suits both
// light and dark pages.
func Mermaid(table *fsmimpl.Table) []byte {
	p := picture.Draw(table, mermaidAbilities(table))
	w := mermaidWriter{writer: &writer{}, starts: map[*picture.Box]*picture.Box{}, classes: map[string][]string{}}
	for _, a := range p.Arrows {
		if a.From.Kind == picture.Start {
			w.starts[a.From] = a.To
		}
	}
	w.WriteString(mermaidConfig)
	w.linef("stateDiagram-v2")
	w.indented(func() {
		w.contents(p.Root)
		// Inside a parent's braces, an arrow would pull both its ends in there.
		for _, a := range p.Arrows {
			switch {
			case a.From.Kind == picture.Start:
			case len(a.Label) == 0:
				w.linef("%s --> %s", a.From.ID, a.To.ID)
			default:
				w.linef("%s --> %s: %s", a.From.ID, a.To.ID, mermaidText(a.Label))
			}
		}
		for _, class := range slices.Sorted(maps.Keys(w.classes)) {
			w.linef("classDef %s %s", class, mermaidStyles[class])
			w.linef("class %s %s", strings.Join(w.classes[class], ","), class)
		}
	})
	return w.Bytes()
}

// mermaidAbilities keeps to what Mermaid 11 lays out. There, one loop can send other
// arrows round the whole picture. Arrows at a frame that others lead through are
// drawn as stubs, and two between the same ends hide each other. A parallel state
// keeps its stubs where it can, since an arrow to each region is worse.
func mermaidAbilities(table *fsmimpl.Table) picture.Abilities {
	p := picture.Draw(table, picture.Abilities{})
	crossed := map[*picture.Box]bool{}
	for _, a := range p.Arrows {
		outer := picture.CommonFrame(a.From, a.To)
		for _, end := range []*picture.Box{a.From, a.To} {
			for frame := end.Frame; frame != outer; frame = frame.Frame {
				crossed[frame] = true
			}
		}
	}
	can := picture.Abilities{NoneTo: map[uint16]bool{}, NoneFrom: map[uint16]bool{}}
	for frame := range crossed {
		twoWay := slices.ContainsFunc(p.Arrows, func(a *picture.Arrow) bool { return a.From == frame && p.Joins(a.To, frame) })
		can.NoneTo[frame.State], can.NoneFrom[frame.State] = !frame.Parallel, !frame.Parallel || twoWay
	}
	return can
}

// mermaidStyles has the look of each class of box. Mermaid has no history, and its
// own regions have no names and leave no room for one.
var mermaidStyles = map[string]string{
	"several": "fill:none,stroke-dasharray:4 3",
	"region":  "stroke-dasharray:8 4",
	"history": "rx:30px,ry:30px",
}

type mermaidWriter struct {
	*writer
	// starts has the box that each start points at.
	starts map[*picture.Box]*picture.Box
	// classes has the ids of the boxes written so far, by their class.
	classes map[string][]string
}

func (w mermaidWriter) contents(frame *picture.Box) {
	// A fork is an ordinary state if an arrow names it first.
	for _, b := range frame.Inside {
		if b.Kind == picture.Fork {
			w.linef("state %s <<fork>>", b.ID)
		}
	}
	for _, b := range frame.Inside {
		w.box(b)
	}
	for _, b := range frame.Inside {
		if b.Kind == picture.Leaf && b.Final {
			w.linef("%s --> [*]", b.ID)
		}
	}
}

func (w mermaidWriter) box(b *picture.Box) {
	title := mermaidText(b.Title)
	if b.IsRegion() {
		w.classify(b, "region")
	}
	switch b.Kind {
	case picture.Start:
		w.linef("[*] --> %s", w.starts[b].ID)
	case picture.Fork:
	case picture.Frame:
		w.linef(`state "%s" as %s {`, title, b.ID)
		w.indented(func() { w.contents(b) })
		w.linef("}")
	case picture.Leaf:
		w.state(b, "<b>"+title+"</b>")
	case picture.Group:
		w.classify(b, "several")
		w.state(b, "<i>"+title+"</i>")
	case picture.History:
		w.classify(b, "history")
		w.state(b, "<b>"+mermaidEscape(picture.HistoryMark(b.Deep))+"</b><br>"+title)
	}
}

func (w mermaidWriter) classify(b *picture.Box, class string) {
	w.classes[class] = append(w.classes[class], b.ID)
}

func (w mermaidWriter) state(b *picture.Box, label string) {
	if body := b.Body(); len(body) > 0 {
		label += "<br>" + mermaidText(body)
	}
	w.linef(`state "%s" as %s`, setApart.Replace(label), b.ID)
}

// setApart puts hair spaces beside *, _, \ and $. In a box whose label has a
// tag, Mermaid 11 decodes entities before it looks for Markdown and formulas.
var setApart = strings.NewReplacer(
	"#42;", "#8202;#42;#8202;", "#95;", "#8202;#95;#8202;", "#92;", "#92;#8202;", "#36;", "#36;#8202;",
)

func mermaidText(lines []string) string { return joinEscaped(lines, mermaidEscape, "<br>") }

// mermaidEscape writes as a numeric entity whatever could mean something to
// Mermaid's grammar, or to the Markdown and HTML in its labels.
func mermaidEscape(line string) string {
	var out strings.Builder
	// "fa:fa-user" is an icon even when it is escaped; a hair space keeps it text.
	runes := []rune(strings.ReplaceAll(line, ":fa-", ":\u200afa-"))
	for i, r := range runes {
		if isPlainInMermaid(runes, i) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}

func isPlainInMermaid(runes []rune, i int) bool {
	switch r := runes[i]; r {
	case ' ':
		// "direction LR" is a statement wherever it stands in a line.
		return !strings.HasSuffix(strings.ToLower(string(runes[:i])), "direction")
	case '_', '-':
		return isInsideWord(runes, i)
	case '.', ')':
		// "1." and "1)" start a list.
		return strings.TrimFunc(string(runes[:i]), unicode.IsDigit) != ""
	case '[':
		// "[[fork]]" is a kind of state.
		return i == 0 || runes[i-1] != '['
	case '(':
		// "[text](target)" is a link.
		return i == 0 || runes[i-1] != ']'
	case '=':
		// A line of these underlines a heading.
		return i > 0
	default:
		return isAlphanumeric(r) || strings.ContainsRune("],/!?'…", r)
	}
}
