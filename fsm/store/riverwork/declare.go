package riverwork

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/riverqueue/river"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
	"github.com/fsmkit/fsmkit/fsm/store/internal/tables"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/jobtable"
)

// maxAttempts is well within River's column of 16 bits.
const maxAttempts = 10_000

// A follower is a [Jobs] without its types. It implements [core.Follower].
type follower struct {
	store  *core.Store
	def    *fsmimpl.Definition
	tables *tables.Tables

	// works is by state.
	works    map[uint16]*work
	notices  []*notice
	queues   []string
	mistakes []error

	// link is set by attach.
	link atomic.Pointer[link]
}

// A link is how a follower reaches River.
type link struct {
	// client adds the jobs.
	client *river.Client[*sql.Tx]
	table  *jobtable.Table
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
	case n.name != storableText(n.name):
		f.mistake("the name of the notice %.100q is not short UTF-8 text without NUL", n.name)
	}
	f.notices = append(f.notices, n)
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

// checkAttach returns why client cannot be attached, if it cannot. It changes nothing.
func (f *follower) checkAttach(client *river.Client[*sql.Tx]) error {
	switch {
	case len(f.mistakes) > 0:
		return errors.Join(f.mistakes...)
	case client == nil:
		return invalid("the client is nil")
	case f.link.Load() != nil:
		return invalid("the jobs of table %s are attached already", f.tables.Table)
	}
	// River checks all the jobs of a call before it adds any, and the last of these stops it there.
	var trial []river.InsertManyParams
	for _, queue := range f.queues {
		trial = append(trial, river.InsertManyParams{Args: workArgs{}, InsertOpts: &river.InsertOpts{Queue: queue}})
	}
	_, err := client.InsertManyTx(context.Background(), nil, append(trial, river.InsertManyParams{Args: trialArgs{}}))
	switch {
	case errors.Is(err, errTrial):
		return nil
	case is[*river.UnknownJobKindError](err):
		return invalid("the client has Workers and would refuse these jobs; give those to AddWorkers first, or set SkipUnknownJobCheck")
	default:
		return invalid("the client would refuse these jobs: %v", err)
	}
}

// trialArgs are those of a job that cannot be added.
type trialArgs struct{ workArgs }

var errTrial = errors.New("riverwork: this is only a trial")

// MarshalJSON always fails.
func (trialArgs) MarshalJSON() ([]byte, error) { return nil, errTrial }

func (f *follower) attach(client *river.Client[*sql.Tx]) error {
	if err := f.checkAttach(client); err != nil {
		return err
	}
	table, err := jobtable.New(f.tables.Pool, f.onSQLite(), client.Schema())
	if err != nil {
		return fmt.Errorf("riverwork: %w", err)
	}
	jobs, formerNames := f.sharedNames()
	if err := f.tables.DeclareJobs(f.store.Life, jobs, formerNames); err != nil {
		return fmt.Errorf("riverwork: declaring the jobs: %w", err)
	}
	f.link.Store(&link{client: client, table: table})
	return f.store.SetFollower(f)
}

// These begin the names by which other processes know the jobs. They are stored.
const (
	workPrefix   = "work of "
	noticePrefix = "notice "
)

// sharedNames returns what other processes are told of the jobs, and the other names that those have had.
func (f *follower) sharedNames() (jobs []tables.Job, formerNames []string) {
	for _, s := range f.def.AllStates() {
		if state := &f.def.States[s]; f.works[s] != nil {
			jobs = append(jobs, tables.Job{Name: workPrefix + state.Name, State: state.Name})
			for _, was := range state.Was {
				formerNames = append(formerNames, workPrefix+was)
			}
		}
	}
	for _, n := range f.notices {
		jobs = append(jobs, tables.Job{Name: noticePrefix + n.name, State: f.def.States[n.state].Name, Only: n.only})
	}
	return jobs, formerNames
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
