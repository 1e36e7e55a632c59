package engine

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
)

const (
	// MaxChain is how many timeouts one operation fires in a row. It is what
	// ends a cycle of timeouts that are always due.
	MaxChain = 100
	// RetryDelay is how long a timeout that cannot fire is put off.
	RetryDelay = time.Minute
)

// Start returns the deadlines of a machine that is stored at now.
func (g Engine[M, S, E]) Start(m M, now Micros) []fsm.Deadline[S] {
	deadlines := g.Deadlines(m, now.Time())
	for i := range deadlines {
		deadlines[i].At = Ceil(deadlines[i].At).Time()
	}
	return g.Standing(m, deadlines)
}

// Schedule sets the deadlines that follow a step made at now.
func (g Engine[M, S, E]) Schedule(step *Step[M, S, E], deadlines []fsm.Deadline[S], now Micros) {
	var next []fsm.Deadline[S]
	for _, deadline := range deadlines {
		if !slices.Contains(step.stopped, deadline.State) {
			next = append(next, deadline)
		}
	}
	for _, timeout := range step.started {
		next = append(next, fsm.Deadline[S]{State: timeout.State, At: Ceil(now.Time().Add(timeout.After)).Time()})
	}
	step.Deadlines = g.Standing(step.Move.After, next)
}

// Standing returns, in firing order, the deadlines whose timeouts cover m.
func (g Engine[M, S, E]) Standing(m M, deadlines []fsm.Deadline[S]) []fsm.Deadline[S] {
	_, standing, _ := g.Due(m, deadlines, beforeAll)
	if len(standing) == 0 {
		return nil
	}
	return standing
}

var beforeAll = time.UnixMicro(math.MinInt64).Add(-time.Second)

// Next returns when the first of deadlines, which are in firing order, is due.
func Next[S fsm.State](deadlines []fsm.Deadline[S]) Micros {
	if len(deadlines) == 0 {
		return Never
	}
	return Ceil(deadlines[0].At)
}

// A Settlement is the outcome of firing a machine's due timeouts.
type Settlement[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	// Steps leaves out the moves that were ignored.
	Steps []Step[M, S, E]
	// Deadlines are those that stand. None of them is due.
	Deadlines []fsm.Deadline[S]
	// Problems has an error for each timeout that was put off.
	Problems []error
}

// Settle fires the timeouts of m that are due at now. It does not fail or
// panic: a timeout that cannot fire is put off, so that it holds up neither
// the other timeouts nor the event that might rescue the machine, and so that
// it still fires once the spec has been mended.
func (g Engine[M, S, E]) Settle(m M, deadlines []fsm.Deadline[S], now Micros) Settlement[M, S, E] {
	var out Settlement[M, S, E]
	for {
		deadlines = g.Standing(m, deadlines)
		event, rest, due := g.Due(m, deadlines, now.Time())
		if !due {
			out.Deadlines = rest
			return out
		}
		step, err := g.timeout(m, event, rest, now, len(out.Steps))
		if err != nil {
			out.Problems = append(out.Problems, fmt.Errorf("timeout %s is put off for %v: %w", event.EventName(), RetryDelay, err))
			deadlines = append(slices.Clip(rest), fsm.Deadline[S]{State: deadlines[0].State, At: now.Time().Add(RetryDelay)})
			continue
		}
		m, deadlines = step.Move.After, step.Deadlines
		if !step.Move.Ignored {
			out.Steps = append(out.Steps, step)
		}
	}
}

func (g Engine[M, S, E]) timeout(m M, event E, rest []fsm.Deadline[S], now Micros, fired int) (step Step[M, S, E], err error) {
	if fired >= MaxChain {
		return step, fmt.Errorf("%d timeouts in a row were due at once, which suggests a cycle", MaxChain)
	}
	defer rescue(&err)
	in, err := g.Input(event)
	if err != nil {
		return step, err
	}
	if step, err = g.Prepare(m, in); err == nil {
		g.Schedule(&step, rest, now)
	}
	return step, err
}
