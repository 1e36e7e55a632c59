// Package redraw draws a machine in a program that has its generated code and not its
// spec. It turns the generated table back into as much of a model as a picture reads, so
// the picture is that of fsmgen diagram.
//
// [DOT] is all that the module console uses of this module's internals. A program may
// build that against a later release of this module, so DOT is never removed or changed,
// which integration/api checks.
package redraw

import (
	"errors"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/resolve"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
	"github.com/fsmkit/fsmkit/spec"
)

// DOT returns the graph of def for Graphviz. The state numbered N is the node sN or, if
// it is a parent, the subgraph cluster_sN.
func DOT(def *fsmimpl.Definition) ([]byte, error) {
	m := rebuild(def)
	if !resolve.Table(m, new(source.Report)) {
		return nil, errors.New("the machine is too large to draw")
	}
	return gen.Diagram(gen.DiagramOptions{Format: gen.DiagramDOT}, (*spec.Machine)(model.Wrap(m)))
}
