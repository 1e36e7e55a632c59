package engine

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/internal/timeouts"
	"github.com/fsmkit/fsmkit/fsm/store/internal/addon"
)

// RetryDelay is how long a timeout that cannot fire is put off. It is not dropped,
// so that it still fires once the spec has been mended.
const RetryDelay = time.Minute

var storeTimeouts = timeouts.Rules{InARow: 100, Rest: RetryDelay, Retry: RetryDelay}

// rounded rounds new deadlines up to the microseconds that stores keep.
func (g *Engine[M, S, E]) rounded(m M, deadlines []fsm.Deadline[S]) []fsm.Deadline[S] {
	changed := false
	for i := range deadlines {
		if at := &deadlines[i].At; at.Nanosecond()%1000 != 0 || at.Location() != time.UTC {
			*at, changed = Ceil(*at).Time(), true
		}
	}
	if changed { // some may now be tied
		return g.Standing(m, deadlines)
	}
	return deadlines
}

// Standing returns, in firing order, the deadlines whose timeouts cover m.
func (g *Engine[M, S, E]) Standing(m M, deadlines []fsm.Deadline[S]) []fsm.Deadline[S] {
	_, standing, _ := g.Def.Due(m, deadlines, beforeAll)
	if len(standing) == 0 {
		return nil
	}
	return standing
}

var beforeAll = time.UnixMicro(math.MinInt64).Add(-time.Second)

// Next returns when the first of deadlines, which are rounded and in firing order,
// is due.
func Next[S fsm.State](deadlines []fsm.Deadline[S]) Micros {
	if len(deadlines) == 0 {
		return Never
	}
	return Micros(deadlines[0].At.UnixMicro())
}

// Key is store.Key.
type Key struct{ Namespace, ID string }

// FireDue returns what the timeouts of from that are due at now change. Each move
// that is not ignored is shown to approve, if that is set. It does not fail or
// panic: a timeout that cannot fire is an ignored change with a Problem.
func (g *Engine[M, S, E]) FireDue(ctx context.Context, key Key, from Entry[M, S], now Micros, approve func(context.Context, *Change[M, S, E]) error) []Change[M, S, E] {
	due := &dueTimeouts[M, S, E]{ctx: ctx, key: key, engine: g, entry: from, now: now, approve: approve}
	storeTimeouts.FireDue(due, new(int))
	return due.changes
}

// dueTimeouts is an entry as package timeouts sees it.
type dueTimeouts[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	ctx     context.Context
	key     Key
	engine  *Engine[M, S, E]
	entry   Entry[M, S]
	now     Micros
	approve func(context.Context, *Change[M, S, E]) error
	changes []Change[M, S, E]
}

func (t *dueTimeouts[M, S, E]) Due() bool { return Next(t.entry.Deadlines) <= t.now }

// HasRoom is true, because a store asks its hooks before it locks the entry.
func (t *dueTimeouts[M, S, E]) HasRoom() bool { return true }

func (t *dueTimeouts[M, S, E]) event() E {
	event, _, _ := t.engine.Def.Due(t.entry.Machine, t.entry.Deadlines, t.now.Time())
	return event
}

func (t *dueTimeouts[M, S, E]) Names() (event, state string) {
	return t.event().EventName(), t.entry.Machine.State().String()
}

func (t *dueTimeouts[M, S, E]) Fire() (err error) {
	tracer := t.engine.Tracer.Load()
	if tracer == nil {
		return t.fire(t.ctx)
	}
	timeout := addon.Timeout{Namespace: t.key.Namespace, ID: t.key.ID, Late: time.Since(t.entry.Deadlines[0].At)}
	timeout.Event, timeout.State = t.Names()
	ctx, end := tracer.Timeout(t.ctx, timeout)
	defer func() { end(err) }()
	defer Rescue(&err)
	return t.fire(ctx)
}

func (t *dueTimeouts[M, S, E]) fire(ctx context.Context) error {
	var r Request[E]
	if err := t.engine.Request(&r, t.event(), FireOptions{}); err != nil {
		return err
	}
	c, from := &Change[M, S, E]{Cause: TimedOut, Timeout: t.entry.Deadlines[0]}, t.entry
	from.Deadlines = t.engine.Standing(from.Machine, from.Deadlines[1:])
	err := t.engine.Fire(c, &from, &r, t.now, nil)
	if err == nil && t.approve != nil && !c.Move.Ignored {
		err = t.approve(ctx, c)
	}
	if err == nil {
		t.add(c)
	}
	return err
}

func (t *dueTimeouts[M, S, E]) PutOff(wait time.Duration, why error) {
	deadlines := slices.Clone(t.entry.Deadlines)
	c := &Change[M, S, E]{Cause: TimedOut, Timeout: deadlines[0], Problem: why, At: t.entry.Updated}
	deadlines[0].At = t.now.Time().Add(wait)
	c.Move.Ignored, c.Deadlines = true, t.engine.Standing(t.entry.Machine, deadlines)
	t.add(c)
}

func (t *dueTimeouts[M, S, E]) add(c *Change[M, S, E]) {
	c.Apply(&t.entry)
	t.changes = append(t.changes, *c)
}
