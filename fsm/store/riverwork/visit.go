package riverwork

import (
	"context"
	"errors"
	"slices"

	"github.com/riverqueue/river"

	"github.com/fsmkit/fsmkit/fsm/store"
)

var errVisitEnded = errors.New("riverwork: the visit has ended")

// find returns the job's work and its machine, or else why the attempt is not to start.
// A spare attempt does not need the visit to last, since the spec judges a late event.
func (a *workAttempt[M, S, E]) find(ctx context.Context) (*work[M, S, E], M, error) {
	states, names := a.jobs.statesNamed(a.job.Args.Name)
	m, err := a.jobs.sql.Get(ctx, a.entry)
	active := slices.DeleteFunc(slices.Clone(states), func(s S) bool { return !m.In(s) })
	lasts := len(active) > 0
	if err == nil && lasts && !a.isSpare() && m.Version() > a.job.Args.Version {
		lasts, err = a.unbrokenSince(ctx, names)
	}
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil, m, river.JobCancel(errVisitEnded)
	case err != nil:
		return nil, m, putOff(err)
	case len(states) == 0:
		return nil, m, errNoHandler
	case !lasts && !a.isSpare():
		return nil, m, river.JobCancel(errVisitEnded)
	case !lasts:
		active = states
	}
	if w := a.jobs.workIn(active); w != nil {
		return w, m, nil
	}
	return nil, m, errNoHandler
}

// statesNamed returns the states that have or had name, which are several if it was
// split, and all the names that they have had.
func (j *Jobs[M, S, E]) statesNamed(name string) (states []S, names []string) {
	for state, own := range j.names {
		if slices.Contains(own, name) {
			states, names = append(states, state), append(names, own...)
		}
	}
	return states, names
}

// unbrokenSince reports whether the history since the visit began has no override, and no
// exit from a state with one of names. History is not trimmed during a visit, so if it
// does not reach back that far, the visit has ended.
func (a *workAttempt[M, S, E]) unbrokenSince(ctx context.Context, names []string) (bool, error) {
	isNamed := func(name string) bool { return slices.Contains(names, name) }
	for query := (store.RecordQuery{Newest: true}); ; {
		page, err := a.jobs.store.Records(ctx, a.job.Args.key(), query)
		if err != nil {
			return false, err
		}
		for _, record := range page.Records {
			if record.Override || slices.ContainsFunc(record.Exited(), isNamed) {
				return false, nil
			}
			if record.Version == a.job.Args.Version+1 {
				return true, nil
			}
		}
		if query.Cursor = page.Next; query.Cursor == "" {
			return false, nil
		}
	}
}
