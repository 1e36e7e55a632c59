package gen

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/fsmkit/fsmkit/gen/internal/diagram"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/outline"
	"github.com/fsmkit/fsmkit/spec"
)

// A DiagramFormat is a language that [Diagram] writes.
type DiagramFormat string

// The formats of a diagram.
const (
	// DiagramMermaid is a Mermaid state diagram.
	DiagramMermaid DiagramFormat = "mermaid"
	// DiagramDOT is a graph for Graphviz. In the SVG made of it, the group that draws
	// a state has the id "state-N", where N is the value of the state's constant.
	DiagramDOT DiagramFormat = "dot"
	// DiagramTable is a Markdown table of states by events.
	DiagramTable DiagramFormat = "table"
)

// DiagramOptions say how to draw a machine.
type DiagramOptions struct {
	// Format is DiagramMermaid by default.
	Format DiagramFormat
}

// Diagram draws a machine. It needs no Go module, and does not type-check the
// spec. It fails on an unknown format, and on a spec in which [spec.Parse]
// found an error.
//
// One spec always gives the same bytes, but a later release may draw it better.
func Diagram(options DiagramOptions, machine *spec.Machine) ([]byte, error) {
	var draw func(*model.Machine) []byte
	switch cmp.Or(options.Format, DiagramMermaid) {
	case DiagramMermaid:
		draw = func(m *model.Machine) []byte { return diagram.Mermaid(outline.Table(m)) }
	case DiagramDOT:
		draw = func(m *model.Machine) []byte { return diagram.DOT(outline.Table(m)) }
	case DiagramTable:
		draw = diagram.Table
	default:
		return nil, fmt.Errorf("unknown format %q; the formats are %s, %s and %s", options.Format, DiagramMermaid, DiagramDOT, DiagramTable)
	}
	m := (*model.Handle)(machine).Machine()
	if m.Broken {
		return nil, errors.New("a spec with errors cannot be drawn")
	}
	return draw(m), nil
}
