package riverwork

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/riverqueue/river"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
	"github.com/fsmkit/fsmkit/fsm/store/internal/tables"
)

// maxAttempts is well within River's column of 16 bits.
const maxAttempts = 10_000

// A follower is a [Jobs] without its types. It implements [core.Follower].
type follower struct {
	store  *core.Store
	def    *fsmimpl.Definition
	tables *tables.Tables

	// works is by state.
	works   map[uint16]*work
	notices []*notice
	// families has the children of this store's states, and parents those that its entries may be among.
	families, parents []*family
	queues            []string
	mistakes          []error

	// link is set by attach.
	link atomic.Pointer[link]
}

func newFollower(s *core.Store) *follower {
	return &follower{store: s, def: s.Def, tables: s.Backend().(*tables.Tables), works: map[uint16]*work{}}
}

func (f *follower) onSQLite() bool { return f.tables.Dialect.Name() == "sqlite" }

func (f *follower) addWork(state uint16, hasFunctions bool, w *work) {
	f.checkState(state)
	f.declare("the work of "+f.def.StateName(state), &w.options, hasFunctions, f.works[state] != nil)
	f.works[state] = w
}

func (f *follower) addNotice(n *notice) {
	f.declare(fmt.Sprintf("the notice %q", n.name), &n.options, n.hasFunctions(), f.noticeNamed(n.name) != nil)
	switch {
	case n.name == "":
		f.mistake("a notice has no name")
	case n.options.CancelOnExit:
		f.mistake("the notice %q has CancelOnExit, which is only for work", n.name)
	case n.name != storableText(n.name):
		f.mistake("the name of the notice %.100q is not short UTF-8 text without NUL", n.name)
	}
	f.notices = append(f.notices, n)
}

func (f *follower) addFamily(hasFunctions bool, fam *family) {
	what := "Children for " + f.def.StateName(fam.state)
	f.checkState(fam.state)
	f.declare(what, new(familyOptions), hasFunctions, f.familyIn(fam.state) != nil)
	fam.child.declare(what, new(familyOptions), true, false)
	if fam.child.tables.Pool != f.tables.Pool {
		f.mistake("%s uses table %s, which is not on the same *sql.DB", what, fam.child.tables.Table)
	}
	f.families = append(f.families, fam)
	fam.child.parents = append(fam.child.parents, fam)
}

// declare checks what every handler has, and fills in the defaults of its options.
func (f *follower) declare(what string, options *Options, hasFunctions, isRepeated bool) {
	if f.link.Load() != nil {
		panic("riverwork: " + what + " is declared after Start or Attach")
	}
	switch {
	case !hasFunctions:
		f.mistake("%s has a nil function", what)
	case isRepeated:
		f.mistake("%s is declared twice", what)
	case options.Attempts < 0 || options.Attempts > maxAttempts:
		f.mistake("%s has %d attempts, and the range is 1 to %d", what, options.Attempts, maxAttempts)
	case options.Timeout < 0:
		f.mistake("%s has a negative timeout (%v)", what, options.Timeout)
	}
	options.Attempts = cmp.Or(options.Attempts, river.MaxAttemptsDefault)
	options.Queue = cmp.Or(options.Queue, river.QueueDefault)
	f.queues = append(f.queues, options.Queue)
}

func (f *follower) checkState(state uint16) {
	if state == 0 || int(state) >= len(f.def.States) {
		f.mistake("%s is not a state of the %s", f.def.StateName(state), f.def.Name)
	}
}

func (f *follower) mistake(format string, args ...any) {
	f.mistakes = append(f.mistakes, invalid(format, args...))
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("riverwork: %s (%w)", fmt.Sprintf(format, args...), fsm.ErrInvalid)
}

func (f *follower) noticeNamed(name string) *notice {
	if i := slices.IndexFunc(f.notices, func(n *notice) bool { return n.name == name }); i >= 0 {
		return f.notices[i]
	}
	return nil
}

// hasHadName reports whether name is a state's, or was.
func (f *follower) hasHadName(state uint16, name string) bool {
	return f.def.States[state].Name == name || slices.Contains(f.def.States[state].Was, name)
}

// maxText is the most bytes that are kept of an error.
const maxText = 2000

// storableText returns text as any database can hold it, in a column or inside JSON.
func storableText(text string) string {
	text = strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
	if len(text) > maxText {
		text = strings.ToValidUTF8(text[:maxText], "") + "…"
	}
	return text
}
