package diagram

import (
	"fmt"
	"html"
	"strings"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// DOT returns a graph for Graphviz's dot.
func DOT(m *model.Machine) []byte {
	// Graphviz can cut an edge off at a frame, but then misplaces its label.
	w := dotWriter{writer: &writer{}, picture: draw(m, arrowKinds{loops: true})}
	w.linef("digraph machine {")
	w.indented(func() {
		w.linef(`graph [label=<<b>%s</b>>, labelloc=t, fontname=Helvetica, newrank=true, nodesep=0.4, pad=0.2]`, dotEscape(m.Text))
		w.linef(`node [shape=box, style="rounded,filled", fillcolor="#f3f5f9", fontname=Helvetica, fontsize=12]`)
		w.linef(`edge [color="#555555", arrowsize=0.8, fontname=Helvetica, fontsize=10]`)
		w.linef(`start [shape=point, width=0.15, fillcolor=black]`)
		w.contents(w.of(m.Root))
		w.linef("start -> %s", w.entry(m.Root.Initial).id)
		for _, a := range w.arrows {
			// The table is for its padding, which keeps the text off the line.
			w.linef(`%s -> %s [label=<<table border="0"><tr><td>%s</td></tr></table>>]`, a.from.id, a.to.id, dotText(a.label))
		}
	})
	w.linef("}")
	return w.Bytes()
}

type dotWriter struct {
	*writer
	*picture
}

func (w dotWriter) contents(parent *box) {
	for _, b := range parent.inside {
		if b.isParent() {
			w.cluster(b)
		} else {
			w.node(b)
		}
	}
}

func (w dotWriter) cluster(b *box) {
	w.linef("subgraph cluster_%s {", b.id)
	w.indented(func() {
		w.linef(`graph [label=<<b>%s</b>>, labeljust=l, fontsize=12, style=rounded, color="#888888", margin=14]`, dotText(b.title))
		w.contents(b)
	})
	w.linef("}")
}

func (w dotWriter) node(b *box) {
	label, look := "<b>"+dotText(b.title)+"</b>", ""
	switch {
	case b.isGroup():
		label, look = "<i>"+dotText(b.title)+"</i>", `, style="rounded,dashed"`
	case b.state.Final:
		look = ", peripheries=2"
	}
	if body := b.body(); len(body) > 0 {
		label = fmt.Sprintf(`<table border="0"><tr><td>%s</td></tr><hr/><tr><td balign="left"><font point-size="10">%s</font></td></tr></table>`, label, dotText(body))
	}
	w.linef("%s [label=<%s>%s]", b.id, label, look)
}

func dotText(lines []string) string { return joinEscaped(lines, dotEscape, "<br/>") }

// dotEscape doubles backslashes because Graphviz expands \N and its kin even in
// HTML labels, and hides "]" because the label's parser chokes on it.
func dotEscape(line string) string {
	return strings.NewReplacer(`\`, `\\`, "]", "&#93;").Replace(html.EscapeString(line))
}
