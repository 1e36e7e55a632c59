package storetest

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storetest/internal/job"
)

// A model is the plainest store that could be right: a slice, in the order of
// creation, that every operation scans. It shares no code with a real one.
type model struct {
	policy  store.Policy
	entries []*modelEntry
	// hooked holds a line for each move and creation, as the hooks should see them.
	hooked []string
}

type modelEntry struct {
	entry
	noEvict bool
	// maxHistory is that of its policy.
	maxHistory int
	// past has a line for each record, and requests what each ID was used for.
	past     []string
	requests map[string]any
}

func recordLine(version uint64, at time.Time, event string, o options, timeout bool) string {
	return fmt.Sprintf("%d at %v: %s %q by %q, timeout %t", version, at, event, o.ID, o.Actor, timeout)
}

func hookLine(k store.Key, m move) string {
	return k.String() + ": " + m.After.String() + " by " + m.Event.EventName()
}

func (m *model) find(k store.Key) *modelEntry {
	if i := slices.IndexFunc(m.entries, func(e *modelEntry) bool { return e.Key == k }); i >= 0 {
		return m.entries[i]
	}
	return nil
}

func without(entries []*modelEntry, gone *modelEntry) []*modelEntry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *modelEntry) bool { return e == gone })
}

func (m *model) create(k store.Key, machine job.Job, policy store.Policy) error {
	if m.find(k) != nil {
		return store.ErrDuplicate
	}
	kept, fitsNamespace := makeRoom(m.entries, cmp.Or(policy.NamespaceCapacity, m.policy.NamespaceCapacity, store.Unlimited),
		func(e *modelEntry) bool { return e.Key.Namespace == k.Namespace })
	kept, fitsStore := makeRoom(kept, cmp.Or(policy.Capacity, m.policy.Capacity, store.Unlimited), func(*modelEntry) bool { return true })
	if !fitsNamespace || !fitsStore {
		return store.ErrFull
	}
	e := &modelEntry{
		entry:      entry{Key: k, Created: now(), Retention: cmp.Or(policy.Retention, m.policy.Retention, store.Forever)},
		noEvict:    policy.NoEvict || m.policy.NoEvict,
		maxHistory: cmp.Or(policy.MaxHistory, m.policy.MaxHistory),
		requests:   map[string]any{},
	}
	e.set(machine, job.JobMachine.Deadlines(machine, now()), nil, now())
	kept = append(kept, e)
	m.entries, m.hooked = kept, append(m.hooked, k.String())
	return nil
}

func makeRoom(entries []*modelEntry, capacity int, counts func(*modelEntry) bool) (kept []*modelEntry, fits bool) {
	for {
		var size int
		var victim *modelEntry
		for _, e := range entries {
			if !counts(e) {
				continue
			}
			size++
			if e.Machine.IsFinal() && !e.noEvict && (victim == nil || e.Finished.Before(victim.Finished)) {
				victim = e
			}
		}
		if size < capacity || victim == nil {
			return entries, size < capacity
		}
		entries = without(entries, victim)
	}
}

func (e *modelEntry) set(machine job.Job, deadlines []fsm.Deadline[job.JobState], left []job.JobState, at time.Time) {
	lasting := slices.DeleteFunc(slices.Clone(e.Visits), func(v visit) bool { return slices.Contains(left, v.State) })
	e.Visits = nil
	for _, state := range job.JobStates() {
		if i := slices.IndexFunc(lasting, func(v visit) bool { return v.State == state }); i >= 0 && machine.In(state) {
			e.Visits = append(e.Visits, lasting[i])
		} else if machine.In(state) {
			e.Visits = append(e.Visits, visit{State: state, Since: at, Version: machine.Version()})
		}
	}
	e.Machine, e.Deadlines, e.Updated, e.Finished, e.Expires = machine, deadlines, at, time.Time{}, time.Time{}
	if machine.IsFinal() {
		e.Finished = at
		if e.Retention != store.Forever {
			e.Expires = at.Add(e.Retention)
		}
	}
}

// request calls do, unless the options settle the matter. what is the event or the machine.
func (e *modelEntry) request(o options, what any, do func() error) error {
	if e == nil {
		return store.ErrNotFound
	}
	switch earlier, used := e.requests[o.ID]; {
	case used && reflect.DeepEqual(earlier, what):
		return nil
	case used:
		return fsm.ErrInvalid
	case o.Version != nil && *o.Version != e.Machine.Version():
		return fsm.ErrStale
	}
	err := do()
	if err == nil && o.ID != "" {
		e.requests[o.ID] = what
	}
	return err
}

func (m *model) fire(e *modelEntry, event job.JobEvent, o options) error {
	return e.request(o, event, func() error { return m.move(e, event, o, now(), false) })
}

func (m *model) move(e *modelEntry, event job.JobEvent, o options, at time.Time, timeout bool) error {
	moved, err := job.JobMachine.Apply(e.Machine, event)
	if err != nil || moved.Ignored {
		return err
	}
	e.set(moved.After, job.JobMachine.Reschedule(e.Deadlines, moved, at), moved.Exited, at)
	e.past = append(e.past, recordLine(e.Machine.Version(), at, event.EventName(), o, timeout))
	m.hooked = append(m.hooked, hookLine(e.Key, moved))
	return nil
}

func (e *modelEntry) override(with job.Job, o options) error {
	return e.request(o, with, func() error {
		machine, err := job.RestoreJob(with.State(), e.Machine.Version()+1, with.Data())
		stays := func(d fsm.Deadline[job.JobState]) bool {
			return !machine.IsFinal() && !e.Machine.IsFinal() && (d.State == 0 || machine.In(d.State) && e.Machine.In(d.State))
		}
		deadlines := slices.DeleteFunc(job.JobMachine.Deadlines(machine, now()), stays)
		for _, d := range e.Deadlines {
			if stays(d) {
				deadlines = append(deadlines, d)
			}
		}
		_, deadlines, _ = job.JobMachine.Due(machine, deadlines, time.Time{}) // this sorts them
		e.set(machine, deadlines, nil, now())
		e.past = append(e.past, recordLine(machine.Version(), now(), "", o, false))
		return err
	})
}

func (m *model) delete(k store.Key, evenLive bool) error {
	switch e := m.find(k); {
	case e == nil:
		return store.ErrNotFound
	case !e.Machine.IsFinal() && !evenLive:
		return store.ErrNotFinal
	default:
		m.entries = without(m.entries, e)
		return nil
	}
}

// fireNext takes the first entry of a listing that would not refuse or ignore the event.
func (m *model) fireNext(q query, event job.JobEvent) (*modelEntry, error) {
	for _, listed := range m.list(q) {
		if moved, err := job.JobMachine.Apply(listed.Machine, event); err == nil && !moved.Ignored {
			e := m.find(listed.Key)
			return e, m.fire(e, event, byOps)
		}
	}
	return nil, store.ErrNotFound
}

// catchUp does what the passing of time should have done.
func (m *model) catchUp() error {
	for _, e := range m.entries {
		for len(e.Deadlines) > 0 && !e.Deadlines[0].At.After(now()) {
			at := e.Deadlines[0].At
			event, rest, _ := job.JobMachine.Due(e.Machine, e.Deadlines, at)
			e.Deadlines = append([]fsm.Deadline[job.JobState](nil), rest...)
			if err := m.move(e, event, options{}, at, true); err != nil {
				return err
			}
		}
	}
	m.entries = slices.DeleteFunc(m.entries, func(e *modelEntry) bool { return !e.Expires.IsZero() && !e.Expires.After(now()) })
	return nil
}

func (m *model) list(q query) []entry {
	var entries []entry
	for _, e := range m.entries {
		switch {
		case !q.AllNamespaces && q.Namespace != e.Key.Namespace:
		case len(q.States) > 0 && !slices.ContainsFunc(q.States, e.Machine.In):
		case !q.UpdatedBefore.IsZero() && !e.Updated.Before(q.UpdatedBefore):
		case !q.EnteredBefore.IsZero() && !slices.ContainsFunc(e.Visits, func(v visit) bool {
			return slices.Contains(q.States, v.State) && v.Since.Before(q.EnteredBefore)
		}):
		case slices.ContainsFunc(q.Where, func(match fsm.Match) bool {
			return match != job.JobByCount(e.Machine.Data().Count) && match != job.JobByNote(e.Machine.Data().Note)
		}):
		default:
			entries = append(entries, e.entry)
		}
	}
	if q.Newest {
		slices.Reverse(entries)
	}
	return entries
}
