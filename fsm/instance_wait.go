package fsm

import (
	"context"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/internal/lock"
)

// Wait returns the first machine for which done is true, beginning with the
// current one. It shows done the result of every move, in order, so it catches
// a state that is left again at once. The move's hooks may not have run yet.
//
// If ctx ends or the instance is closed first, Wait returns the last machine
// that it saw, with ctx's error or [ErrClosed].
//
// done runs on the caller's goroutine and holds up no move. The machines that
// it has yet to see are kept in memory, so it should be quick.
func (in *Instance[M, S, E]) Wait(ctx context.Context, done func(M) bool) (M, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	unseen := []M{in.machine}
	if in.watchers == nil {
		in.watchers = map[*[]M]struct{}{}
	}
	in.watchers[&unseen] = struct{}{}
	defer delete(in.watchers, &unseen)
	for {
		// The reason to stop is read first: all that came before it is in batch.
		batch, stop, found := unseen, in.endOfWait(ctx), -1
		unseen = nil
		last := in.machine
		lock.Without(&in.mu, func() { found = slices.IndexFunc(batch, done) })
		switch {
		case found >= 0:
			return batch[found], nil
		case stop != nil:
			return last, stop
		case len(unseen) == 0 && in.endOfWait(ctx) == nil:
			_ = in.forNews.Wait(ctx, &in.mu) // the next round looks at ctx
		}
	}
}

func (in *Instance[M, S, E]) endOfWait(ctx context.Context) error {
	if in.closed && !in.moving {
		return ErrClosed
	}
	return ctx.Err()
}

func (in *Instance[M, S, E]) showWatchers() {
	if len(in.watchers) == 0 {
		return
	}
	for unseen := range in.watchers {
		*unseen = append(*unseen, in.machine)
	}
	in.forNews.CallAll(nil)
}
