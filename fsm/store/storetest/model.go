package storetest

import (
	"cmp"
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
	// hooked holds a line for each move, as the hooks should see them.
	hooked []string
}

type modelEntry struct {
	entry
	noEvict bool
	events  []string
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
	kept = append(kept, &modelEntry{noEvict: policy.NoEvict || m.policy.NoEvict, entry: entry{
		Key: k, Machine: machine, Created: now(), Updated: now(),
		Retention: cmp.Or(policy.Retention, m.policy.Retention, store.Forever),
		Deadlines: job.JobMachine.Deadlines(machine, now()),
	}})
	m.entries = kept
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

func (m *model) fire(e *modelEntry, event job.JobEvent, at time.Time) error {
	if e == nil {
		return store.ErrNotFound
	}
	moved, err := job.JobMachine.Apply(e.Machine, event)
	if err != nil || moved.Ignored {
		return err
	}
	e.Machine, e.Updated = moved.After, at
	e.Deadlines = job.JobMachine.Reschedule(e.Deadlines, moved, at)
	if e.Machine.IsFinal() {
		if e.Finished = at; e.Retention != store.Forever {
			e.Expires = at.Add(e.Retention)
		}
	}
	e.events = append(e.events, event.EventName())
	m.hooked = append(m.hooked, hookLine(e.Key, moved))
	return nil
}

func (m *model) delete(k store.Key) error {
	switch e := m.find(k); {
	case e == nil:
		return store.ErrNotFound
	case !e.Machine.IsFinal():
		return store.ErrNotFinal
	default:
		m.entries = without(m.entries, e)
		return nil
	}
}

// catchUp does what the passing of time should have done.
func (m *model) catchUp() error {
	for _, e := range m.entries {
		for len(e.Deadlines) > 0 && !e.Deadlines[0].At.After(now()) {
			at := e.Deadlines[0].At
			event, rest, _ := job.JobMachine.Due(e.Machine, e.Deadlines, at)
			e.Deadlines = append([]fsm.Deadline[job.JobState](nil), rest...)
			if err := m.fire(e, event, at); err != nil {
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
		if (q.AllNamespaces || q.Namespace == e.Key.Namespace) && (len(q.States) == 0 || slices.ContainsFunc(q.States, e.Machine.In)) {
			entries = append(entries, e.entry)
		}
	}
	return entries
}
