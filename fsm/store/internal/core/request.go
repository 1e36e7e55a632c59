package core

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
)

const (
	// MaxKeyLength keeps a namespace and an id, together, well within the 2,704
	// bytes of a PostgreSQL index row.
	MaxKeyLength = 512
	// maxReasonLength is the most bytes in the reason for a move.
	maxReasonLength = 4096
	// maxVersion leaves a new entry room to move within a signed 64-bit column.
	maxVersion = math.MaxInt64 / 2
)

// CheckKey refuses a key that some store could not hold.
func CheckKey(key Key) error {
	if key.ID == "" {
		return Invalid("the id is empty")
	}
	return cmp.Or(checkText("namespace", key.Namespace, MaxKeyLength), checkText("id", key.ID, MaxKeyLength))
}

// checkText refuses text that is too long, or that some store could not hold.
func checkText(what, text string, limit int) error {
	switch {
	case len(text) > limit:
		return Invalid("the %s has %d bytes, and the limit is %d", what, len(text), limit)
	case !utf8.ValidString(text) || strings.IndexByte(text, 0) >= 0:
		return Invalid("the %s %q is not UTF-8 text without NUL", what, text)
	}
	return nil
}

// FireOptions is store.FireOptions.
type FireOptions struct {
	ID, Actor, Reason string
	Version           *uint64
}

// A request is an event that a caller fires, or the value of an override, checked and as it will be recorded.
type request struct {
	event   fsmimpl.AnyEvent
	machine fsmimpl.AnyMachine
	backend.Input
	FireOptions
}

func (s *Store) setOptions(r *request, options FireOptions) error {
	r.FireOptions = options
	if options == (FireOptions{}) {
		return nil
	}
	err := cmp.Or(
		checkText("request's ID", options.ID, MaxKeyLength),
		checkText("actor", options.Actor, MaxKeyLength),
		checkText("reason", options.Reason, maxReasonLength),
	)
	if err == nil && options.ID != "" && !s.options.History {
		return errNeedsHistory
	}
	return err
}

var errNeedsHistory = fmt.Errorf("%w, and a request's ID needs it; set MemoryOptions.History", backend.ErrNoHistory)

func (s *Store) setEvent(r *request, e fsmimpl.AnyEvent) error {
	r.event = e
	if !s.options.History {
		return nil
	}
	name, args, err := s.Def.MarshalEvent(e)
	if err == nil && !utf8.Valid(args) {
		err = fsmimpl.ErrNotUTF8
	}
	if err == nil {
		r.event, err = s.Def.ParseEvent(name, args)
	}
	if err != nil {
		return Invalid("the event cannot be recorded: %v", err)
	}
	r.Input = backend.Input{Name: name, Args: string(args)}
	return nil
}

// setMachine checks a machine that is to be stored.
func (s *Store) setMachine(r *request, m fsmimpl.AnyMachine) (err error) {
	switch {
	case s.Def.State(m) == 0:
		return Invalid("the %s is a zero value, not one made by its constructor", s.Def.Name)
	case m.Version() > maxVersion:
		return Invalid("the %s is at version %d, and the limit is %d", s.Def.Name, m.Version(), int64(maxVersion))
	}
	r.machine, r.Args, err = s.throughJSON(m)
	return err
}

// repeats returns nil if r is the request that used its ID earlier.
func (s *Store) repeats(r *request, earlier backend.Input, edit *backend.Edit) error {
	switch {
	case earlier != r.Input && !reflect.DeepEqual(s.meaning(earlier), s.meaning(r.Input)):
		return Invalid("the ID %q has been used for another request (%s)", r.ID, cmp.Or(earlier.Name, "an override"))
	case edit.Machine == nil:
		return s.corrupt(edit.Key, edit.Stored.Corrupt)
	}
	return nil
}

// meaning returns what is compared of two requests: their inputs as today's spec would write them,
// without the times that a store fills in, and whatever the order of their keys.
func (s *Store) meaning(in backend.Input) []any {
	var today request
	if in.Name != "" {
		if e, err := s.Def.DecodeEvent(in.Name, in.Args); err == nil && s.setEvent(&today, s.Def.WithoutTime(e)) == nil {
			in = today.Input
		}
	} else if m, err := s.Def.Decode(in.Args); err == nil && s.setMachine(&today, m) == nil {
		in = today.Input
	}
	var args any
	decoder := json.NewDecoder(strings.NewReader(in.Args))
	decoder.UseNumber()
	if decoder.Decode(&args) != nil {
		args = in.Args
	}
	return []any{in.Name, args}
}

// Policy is store.Policy.
type Policy struct {
	Retention         time.Duration
	Capacity          int
	NamespaceCapacity int
	NoEvict           bool
	MaxHistory        int
}

// Over returns p with each zero field taken from base, or else unlimited.
func (p Policy) Over(base Policy) (Policy, error) {
	p = Policy{
		Retention:         cmp.Or(p.Retention, base.Retention, backend.Forever),
		Capacity:          cmp.Or(p.Capacity, base.Capacity, math.MaxInt),
		NamespaceCapacity: cmp.Or(p.NamespaceCapacity, base.NamespaceCapacity, math.MaxInt),
		NoEvict:           p.NoEvict || base.NoEvict,
		MaxHistory:        cmp.Or(p.MaxHistory, base.MaxHistory, math.MaxInt),
	}
	switch {
	case p.Retention < 0:
		return p, Invalid("the retention is negative (%v); for no limit use store.Forever", p.Retention)
	case p.Capacity < 0 || p.NamespaceCapacity < 0:
		return p, Invalid("a capacity is negative (%d); for no limit use store.Unlimited", min(p.Capacity, p.NamespaceCapacity))
	case p.MaxHistory < 0:
		return p, Invalid("MaxHistory is negative (%d); for no limit use store.Unlimited", p.MaxHistory)
	}
	return p, nil
}
