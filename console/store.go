package console

import (
	"sync"

	"github.com/fsmkit/fsmkit/console/internal/drawing"
	"github.com/fsmkit/fsmkit/console/internal/inspect"
	"github.com/fsmkit/fsmkit/console/internal/pages"
	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storeimpl"
)

// A Machine is a store for [New] to show. Make one with [Store].
type Machine struct {
	_     [0]func() // it is not comparable
	def   *fsmimpl.Definition
	store storeimpl.Store
	// typed is the store as it was given.
	typed any
}

// Store returns the machines of def in s. The console never closes s.
func Store[M fsm.Machine[S], S fsm.State, E fsm.Event](def *fsm.Definition[M, S, E], s store.Store[M, S, E]) Machine {
	return Machine{def: def.Plain(), store: storeimpl.Erase(def, s), typed: s}
}

// A section is the pages of one store. Each page's method either answers or fails.
type section struct {
	Machine
	inspector *inspect.Inspector
	hides     bool
	drawn     func() *task[*drawing.Drawing]
	counts    *countCache
}

func newSection(machine Machine, hide []string) *section {
	s := &section{Machine: machine, inspector: inspect.New(machine.def, hide), hides: len(hide) > 0, counts: newCountCache()}
	s.drawn = sync.OnceValue(func() *task[*drawing.Drawing] {
		return start(func() (*drawing.Drawing, error) { return drawing.Layout(s.def.Table) })
	})
	return s
}

func (s *section) diagram() (d pages.Diagram) {
	if t := s.drawn(); t.wait() {
		d.Drawing, d.Err = t.result, t.err
	}
	return d
}

// quote returns a message about an entry, which may have its values in it, if the user may see that.
func (s *section) quote(v *visit, key store.Key, message string) string {
	if s.hides && !v.access.allows(ReadErrors, key.Namespace) {
		return "The error is not shown to you, because it may quote a hidden field."
	}
	return inspect.Shorten(message, longestMessage)
}

const longestMessage = 400
