package store

import (
	"iter"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
	"github.com/fsmkit/fsmkit/fsm/store/internal/ordered"
	"github.com/fsmkit/fsmkit/fsm/store/internal/request"
)

// A slot is an entry as Memory holds it. There may be millions, so it has
// nothing that can be derived.
type slot[M fsm.Machine[S], S fsm.State] struct {
	machine   M
	id        string
	namespace *namespace[M, S]
	// seq is its place in the order of creation, and finishSeq in the order of
	// eviction, or zero if it may not be evicted.
	seq, finishSeq   uint64
	created, updated engine.Micros
	retention        time.Duration
	deadlines        []fsm.Deadline[S]
	history          *journal
	// checking is open while FireIf shows a move to its caller.
	checking chan struct{}
	place    int32
	noEvict  bool
}

// Place implements ordered.Placed.
func (e *slot[M, S]) Place() *int32 { return &e.place }

func (e *slot[M, S]) key() Key { return Key{e.namespace.name, e.id} }

func (e *slot[M, S]) finished() engine.Micros {
	if e.machine.IsFinal() {
		return e.updated
	}
	return engine.Never
}

func (e *slot[M, S]) expires() engine.Micros { return e.finished().Expiry(e.retention) }

func (e *slot[M, S]) entry() Entry[M, S] {
	return Entry[M, S]{
		Key:       e.key(),
		Machine:   e.machine,
		Created:   e.created.Time(),
		Updated:   e.updated.Time(),
		Finished:  e.finished().Time(),
		Retention: e.retention,
		Expires:   e.expires().Time(),
		Deadlines: e.deadlines,
	}
}

func (e *slot[M, S]) stateKey() uint64 { return indexKey(e.machine.State(), e.seq) }

// A scope is the whole store or one namespace.
type scope[M fsm.Machine[S], S fsm.State] struct {
	// index holds each slot under its state and seq. State zero, which no
	// machine is in, holds the evictable ones again, under their finishSeq.
	index           ordered.Map[*slot[M, S]]
	size, evictable int
}

type namespace[M fsm.Machine[S], S fsm.State] struct {
	scope[M, S]
	name  string
	slots map[string]*slot[M, S]
}

const maxSeq = 1<<request.SeqBits - 1

func indexKey[S fsm.State](state S, seq uint64) uint64 { return uint64(state)<<request.SeqBits | seq }

// after yields, in order, the slots in state whose numbers are above seq.
func (c *scope[M, S]) after(state S, seq uint64) iter.Seq[*slot[M, S]] {
	return c.index.Range(indexKey(state, min(seq+1, maxSeq)), indexKey(state, maxSeq))
}

func (s *Memory[M, S, E]) scopes(e *slot[M, S]) [2]*scope[M, S] {
	return [2]*scope[M, S]{&s.all, &e.namespace.scope}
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

// insert gives a new slot its number and its places.
func (s *Memory[M, S, E]) insert(name string, e *slot[M, S]) {
	if e.namespace = s.namespaces[name]; e.namespace == nil {
		e.namespace = &namespace[M, S]{name: name, slots: map[string]*slot[M, S]{}}
		s.namespaces[name] = e.namespace
	}
	e.namespace.slots[e.id] = e
	s.seq++
	e.seq = s.seq
	for _, c := range s.scopes(e) {
		c.index.Insert(e.stateKey(), e)
		c.size++
	}
	s.schedule(e)
}

// replace changes the machine in a live slot.
func (s *Memory[M, S, E]) replace(e *slot[M, S], m M) {
	old := e.stateKey()
	e.machine = m
	if moved := e.stateKey(); moved != old {
		for _, c := range s.scopes(e) {
			c.index.Delete(old)
			c.index.Insert(moved, e)
		}
	}
	s.schedule(e)
}

// schedule files a slot under what will happen to it next. It is called once
// for a finished slot.
func (s *Memory[M, S, E]) schedule(e *slot[M, S]) {
	if !e.machine.IsFinal() {
		s.deadlines.Set(e, int64(engine.Next(e.deadlines)))
		s.arm()
		return
	}
	s.deadlines.Remove(e)
	s.expiries.Set(e, int64(e.expires()))
	s.arm()
	if e.noEvict {
		return
	}
	s.seq++
	e.finishSeq = s.seq
	for _, c := range s.scopes(e) {
		c.index.Insert(e.finishSeq, e)
		c.evictable++
	}
}

// remove drops a finished slot.
func (s *Memory[M, S, E]) remove(e *slot[M, S]) {
	for _, c := range s.scopes(e) {
		c.index.Delete(e.stateKey())
		c.size--
		if e.finishSeq != 0 {
			c.index.Delete(e.finishSeq)
			c.evictable--
		}
	}
	s.expiries.Remove(e)
	delete(e.namespace.slots, e.id)
	if e.namespace.size == 0 {
		delete(s.namespaces, e.namespace.name)
	}
	s.waiters.Publish(e.key(), func() notice[M, S] { return notice[M, S]{removed: true} })
}
