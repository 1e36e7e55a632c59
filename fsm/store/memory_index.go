package store

import (
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
	"github.com/fsmkit/fsmkit/fsm/store/internal/ordered"
)

// A slot is an entry as Memory holds it. There may be millions, so it has
// nothing that can be derived.
type slot[M fsm.Machine[S], S fsm.State] struct {
	engine.Entry[M, S]
	id        string
	namespace *namespace[M, S]
	// seq is its place in the order of creation, and finishSeq in the order of
	// eviction, or zero if it may not be evicted.
	seq, finishSeq uint64
	created        engine.Micros
	retention      time.Duration
	history        *journal
	// checking is open while FireIf shows a move to its caller.
	checking chan struct{}
	// place is its place in the heap of deadlines or of expiries.
	place   int32
	noEvict bool
}

func (e *slot[M, S]) key() Key { return Key{e.namespace.name, e.id} }

func (e *slot[M, S]) finished() engine.Micros {
	if e.Machine.IsFinal() {
		return e.Updated
	}
	return engine.Never
}

func (e *slot[M, S]) expires() engine.Micros { return e.finished().Expiry(e.retention) }

func (e *slot[M, S]) entry() Entry[M, S] {
	finished := e.finished()
	return Entry[M, S]{
		Key:       e.key(),
		Machine:   e.Machine,
		Created:   e.created.Time(),
		Updated:   e.Updated.Time(),
		Finished:  finished.Time(),
		Retention: e.retention,
		Expires:   finished.Expiry(e.retention).Time(),
		Deadlines: e.Deadlines,
	}
}

// A scope is the whole store or one namespace.
type scope struct {
	// states holds each slot's seq under each of its active leaves. State zero, which
	// no machine is in, holds the finishSeq of those that may be evicted.
	states ordered.Set
	// matches holds the same for the slots that meet each match.
	matches         map[fsm.Match]*ordered.Set
	size, evictable int
}

type namespace[M fsm.Machine[S], S fsm.State] struct {
	scope
	name  string
	slots map[string]*slot[M, S]
}

// An index's numbers have a state above seqBits, and a slot's number below.
const (
	seqBits = 48
	maxSeq  = 1<<seqBits - 1
)

func indexKey[S fsm.State](state S, seq uint64) uint64 { return uint64(state)<<seqBits | seq }

// set adds key to the scope's indexes, or removes it.
func (c *scope) set(key uint64, matches []fsm.Match, present bool) {
	if !present {
		c.states.Remove(key)
		for _, match := range matches {
			if c.matches[match].Remove(key); c.matches[match].Empty() {
				delete(c.matches, match)
			}
		}
		return
	}
	c.states.Add(key)
	for _, match := range matches {
		if c.matches == nil {
			c.matches = map[fsm.Match]*ordered.Set{}
		}
		if c.matches[match] == nil {
			c.matches[match] = new(ordered.Set)
		}
		c.matches[match].Add(key)
	}
}

func (s *Memory[M, S, E]) scopes(e *slot[M, S]) [2]*scope {
	return [2]*scope{&s.all, &e.namespace.scope}
}

// index adds e to the indexes under its machine, or removes it.
func (s *Memory[M, S, E]) index(e *slot[M, S], present bool) {
	leaves := []S{e.Machine.State()}
	if s.engine.Regions {
		leaves = s.engine.Def.Active(e.Machine)
	}
	var matches []fsm.Match
	if s.engine.Indexed {
		matches = s.engine.Def.Matches(e.Machine)
	}
	for _, leaf := range leaves {
		for _, c := range s.scopes(e) {
			c.set(indexKey(leaf, e.seq), matches, present)
		}
	}
}

// find returns the slot of key, unless there is none or it has expired.
func (s *Memory[M, S, E]) find(key Key, now engine.Micros) *slot[M, S] {
	space := s.namespaces[key.Namespace]
	if space == nil {
		return nil
	}
	e := space.slots[key.ID]
	if e != nil && e.expires() <= now {
		s.remove(e)
		return nil
	}
	return e
}

func (s *Memory[M, S, E]) number(e *slot[M, S]) uint64 {
	s.seq++
	s.numbered[s.seq] = e
	return s.seq
}

// insert gives a new slot its namespace and its number.
func (s *Memory[M, S, E]) insert(name string, e *slot[M, S]) {
	if e.namespace = s.namespaces[name]; e.namespace == nil {
		e.namespace = &namespace[M, S]{name: name, slots: map[string]*slot[M, S]{}}
		s.namespaces[name] = e.namespace
	}
	e.namespace.slots[e.id] = e
	e.seq = s.number(e)
	for _, c := range s.scopes(e) {
		c.size++
	}
}

// schedule files a slot under what will happen to it next.
func (s *Memory[M, S, E]) schedule(e *slot[M, S]) {
	if !e.Machine.IsFinal() {
		if next := engine.Next(e.Deadlines); next != engine.Never || e.place != 0 {
			s.deadlines.Set(e, &e.place, int64(next))
			s.wakeAt(next)
		}
		return
	}
	s.deadlines.Remove(&e.place)
	s.expiries.Set(e, &e.place, int64(e.expires()))
	s.wakeAt(e.expires())
	if e.noEvict {
		return
	}
	e.finishSeq = s.number(e)
	for _, c := range s.scopes(e) {
		c.states.Add(e.finishSeq)
		c.evictable++
	}
}

// unschedule undoes schedule.
func (s *Memory[M, S, E]) unschedule(e *slot[M, S]) {
	if !e.Machine.IsFinal() {
		s.deadlines.Remove(&e.place)
		return
	}
	s.expiries.Remove(&e.place)
	if e.finishSeq == 0 {
		return
	}
	for _, c := range s.scopes(e) {
		c.states.Remove(e.finishSeq)
		c.evictable--
	}
	delete(s.numbered, e.finishSeq)
	e.finishSeq = 0
}

// remove drops a slot.
func (s *Memory[M, S, E]) remove(e *slot[M, S]) {
	s.unschedule(e)
	s.index(e, false)
	for _, c := range s.scopes(e) {
		c.size--
	}
	delete(s.numbered, e.seq)
	delete(e.namespace.slots, e.id)
	if e.namespace.size == 0 {
		delete(s.namespaces, e.namespace.name)
	}
	s.waiters.Publish(e.key(), func() notice[M, S] { return notice[M, S]{removed: true} })
}
