package engine

import (
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// An Entry is what the engine needs to know of a stored machine.
type Entry[M fsm.Machine[S], S fsm.State] struct {
	Machine M
	// Deadlines is in firing order. It is replaced, never changed.
	Deadlines []fsm.Deadline[S]
	Updated   Micros
	// MaxHistory is that of its policy, or zero for no limit.
	MaxHistory uint32
	// OtherSpec means that its latest record was not written under this spec.
	OtherSpec bool
	// Restated means that its value has been rewritten since that record, without a move.
	// OtherSpec is then set too.
	Restated bool
}

// A Cause is what brings a change about.
type Cause uint8

// The causes of a change.
const (
	Fired Cause = iota
	TimedOut
	Created
	Overridden
)

// A Change is all that one move, creation or override does to an entry. A store
// writes it, wakes its waiters and passes it to [Hooks.Push].
type Change[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	Cause Cause
	// Move has no event for a creation or an override. If it is ignored, only the
	// deadlines change, and there is nothing to record.
	Move fsm.Move[M, S, E]
	// JSON is the form of Move.After, and Record the new row of the history, if
	// the engine encodes.
	JSON   string
	Record Row
	// TrimTo, unless zero, is the latest version that the history may start from.
	TrimTo uint64

	Deadlines []fsm.Deadline[S]
	// At is when the entry was last updated, by this change if it is not ignored.
	At Micros

	// Timeout is the deadline that came, and Problem why it was put off.
	Timeout fsm.Deadline[S]
	Problem error
}

// Apply brings e up to date with c.
func (c *Change[M, S, E]) Apply(e *Entry[M, S]) {
	if e.Deadlines = c.Deadlines; !c.Move.Ignored {
		e.Machine, e.Updated, e.OtherSpec, e.Restated = c.Move.After, c.At, false, false
	}
}

// Create sets c to the creation of an entry.
func (g *Engine[M, S, E]) Create(c *Change[M, S, E], value Value[M], now Micros) {
	c.Cause, c.Move.After, c.JSON, c.At = Created, value.Machine, value.JSON, now
	c.Deadlines = g.rounded(value.Machine, g.Def.Deadlines(value.Machine, now.Time()))
	g.record(c, &Entry[M, S]{}, &Request[E]{Input: Input{Args: value.JSON}})
}

// Fire sets c to the move that r makes, or returns why there is none. It shows the
// move to check, if that is set, once all that can fail or panic has been done,
// so that check's work is not left without its move.
func (g *Engine[M, S, E]) Fire(c *Change[M, S, E], from *Entry[M, S], r *Request[E], now Micros, check func(fsm.Move[M, S, E]) error) (err error) {
	if err := g.checkVersion(&from.Machine, r); err != nil {
		return err
	}
	if c.Move, err = g.Def.Apply(from.Machine, r.Event); err != nil {
		return err
	}
	if !c.Move.Ignored {
		if c.JSON, err = g.throughJSON(&c.Move.After); err != nil {
			return err
		}
	}
	g.schedule(c, from, now)
	if check != nil {
		if err := check(c.Move); err != nil {
			return err
		}
		g.schedule(c, from, Now())
	}
	g.record(c, from, r)
	return nil
}

func (g *Engine[M, S, E]) schedule(c *Change[M, S, E], from *Entry[M, S], now Micros) {
	if c.Move.Ignored {
		c.Deadlines, c.At = from.Deadlines, from.Updated
		return
	}
	// Another host's clock may be ahead of this one's.
	c.At = max(from.Updated, now)
	c.Deadlines = g.rounded(c.Move.After, g.Def.Reschedule(from.Deadlines, c.Move, now.Time()))
}

// Override sets c to the replacement of a machine by m. version is the stored one,
// since from has no machine if that does not decode.
func (g *Engine[M, S, E]) Override(c *Change[M, S, E], from *Entry[M, S], version uint64, m M, r *Request[E], now Micros) (err error) {
	before := g.withVersion(from.Machine, version)
	if err := g.checkVersion(&before, r); err != nil {
		return err
	}
	c.Cause, c.At = Overridden, max(from.Updated, now)
	c.Move.Before, c.Move.After = from.Machine, g.withVersion(m, version+1)
	if c.JSON, err = g.throughJSON(&c.Move.After); err != nil {
		return err
	}
	for _, state := range g.Def.Table().AllStates() {
		switch was, is := from.Machine.In(state), m.In(state); {
		case was && !is:
			c.Move.Exited = append(c.Move.Exited, state)
		case is && !was:
			c.Move.Entered = append(c.Move.Entered, state)
		}
	}
	slices.Reverse(c.Move.Exited)
	c.Deadlines = g.rounded(m, g.Def.Deadlines(m, now.Time()))
	g.record(c, from, &Request[E]{Input: Input{Args: c.JSON}, FireOptions: r.FireOptions})
	return nil
}

// Restate returns the JSON of a loaded machine as today's spec writes it, and the deadlines
// that it would have if it were created at now.
func (g *Engine[M, S, E]) Restate(m M, now Micros) (encoded string, deadlines []fsm.Deadline[S], err error) {
	defer Rescue(&err)
	encoded, err = g.throughJSON(&m)
	return encoded, g.rounded(m, g.Def.Deadlines(m, now.Time())), err
}

// Instant returns when a timeout with "at" is due for m, or Never.
func (g *Engine[M, S, E]) Instant(m M, timeout *fsmimpl.TypedClock[S, E]) (at Micros) {
	at = Never
	defer Rescue(new(error)) // another of m's timeouts may panic, which is no reason to fail a move
	for _, deadline := range g.Def.Deadlines(m, time.Time{}) {
		if deadline.State == timeout.State && deadline.Name == timeout.Name {
			at = Ceil(deadline.At)
		}
	}
	return at
}

// Try is Apply, with a panic as an error.
func (g *Engine[M, S, E]) Try(m M, e E) (move fsm.Move[M, S, E], err error) {
	defer Rescue(&err)
	return g.Def.Apply(m, e)
}

func (g *Engine[M, S, E]) withVersion(m M, version uint64) M {
	return fsmimpl.Unbox[M](g.Def.Plain().WithVersion(fsmimpl.Box(&m), version))
}
