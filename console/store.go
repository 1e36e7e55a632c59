package console

import (
	"sync"

	"github.com/fsmkit/fsmkit/console/internal/drawing"
	"github.com/fsmkit/fsmkit/console/internal/inspect"
	"github.com/fsmkit/fsmkit/console/internal/pages"
	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"

	// This is all that this module uses of the root's internals. It is frozen there like the
	// exported API, so that this module compiles against every later release.
	"github.com/fsmkit/fsmkit/internal/redraw"
)

// A Machine is a store for [New] to show. Make one with [Store].
type Machine struct {
	name string
	open func(hide []string) section
}

// Store returns the machines of def in s. The console never closes s.
func Store[M fsm.Machine[S], S fsm.State, E fsm.Event](def *fsm.Definition[M, S, E], s store.Store[M, S, E]) Machine {
	return Machine{def.Name(), func(hide []string) section {
		return &stored[M, S, E]{
			def: def, store: s, inspector: inspect.New(def, hide), hides: len(hide) > 0,
			drawn: sync.OnceValue(func() *task[*drawing.Drawing] { return start(func() (*drawing.Drawing, error) { return draw(def) }) }),
		}
	}}
}

// stored is the section of one store.
type stored[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	def       *fsm.Definition[M, S, E]
	store     store.Store[M, S, E]
	inspector *inspect.Inspector[M, S, E]
	hides     bool
	drawn     func() *task[*drawing.Drawing]
	counts    countCache[S]
}

func (s *stored[M, S, E]) has(name string) bool { return s.inspector.Has(name) }

func draw[M fsm.Machine[S], S fsm.State, E fsm.Event](def *fsm.Definition[M, S, E]) (*drawing.Drawing, error) {
	dot, err := redraw.DOT(def)
	if err != nil {
		return nil, err
	}
	return drawing.Layout(dot)
}

func (s *stored[M, S, E]) diagram() (d pages.Diagram) {
	if t := s.drawn(); t.wait() {
		d.Drawing, d.Err = t.result, t.err
	}
	return d
}

// quote returns a message that may have stored values in it, unless some of those are hidden.
func (s *stored[M, S, E]) quote(message string) string {
	if s.hides {
		return "The cause is not shown, because it may quote a hidden field."
	}
	return inspect.Shorten(message, longestMessage)
}

const longestMessage = 400
