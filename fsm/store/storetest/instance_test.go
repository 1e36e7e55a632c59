package storetest

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storetest/internal/job"
)

var instanceRules = rules{inARow: 1000, rest: time.Second, closeGivesUp: true}

func TestInstance(t *testing.T) {
	var open Opener = func(_ context.Context, _ *Definition, options Options) (Store, error) {
		return &instances{onError: options.OnError, live: map[store.Key]*instance{}}, nil
	}
	for _, c := range liveCases {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				h := newHarness(t, Backend{NoHistory: true}, open, store.Policy{})
				h.rules = instanceRules
				c.run(h)
			})
		})
	}
}

type (
	instance     = fsm.Instance[job.Job, job.JobState, job.JobEvent]
	instanceHook = func(context.Context, move)
	storeHook    = store.Hook[job.Job, job.JobState, job.JobEvent]
)

// instances has an instance for each key, behind as much of a Store as liveCases use.
type instances struct {
	Store
	onError func(context.Context, error)
	live    map[store.Key]*instance
	// hooks each add one to an instance.
	hooks []func(store.Key)
}

func (s *instances) CreateWith(ctx context.Context, k store.Key, m job.Job, _ store.Policy) (entry, error) {
	s.live[k] = fsm.NewInstance(job.JobMachine, m, fsm.OnError(func(ctx context.Context, err error) { s.onError(ctx, fmt.Errorf("%v: %w", k, err)) }))
	for _, add := range s.hooks {
		add(k)
	}
	return s.Get(ctx, k)
}

func (s *instances) Get(_ context.Context, k store.Key) (entry, error) { return s.entry(k, nil) }

func (s *instances) entry(k store.Key, err error) (entry, error) {
	snapshot := s.live[k].Snapshot()
	return entry{Key: k, Machine: snapshot.Machine, Deadlines: append([]fsm.Deadline[job.JobState](nil), snapshot.Deadlines...)}, err
}

func (s *instances) Fire(ctx context.Context, k store.Key, e job.JobEvent) (entry, error) {
	return s.entry(k, s.live[k].Fire(ctx, e))
}

func (s *instances) FireIf(ctx context.Context, k store.Key, e job.JobEvent, check func(move) error) (entry, error) {
	return s.entry(k, s.live[k].FireIf(ctx, e, check))
}

func (*instances) History(context.Context, store.Key) (h store.History[job.Job, job.JobEvent], _ error) {
	return h, store.ErrNoHistory
}

func (s *instances) OnMove(hook storeHook) func() { return s.on(hook, (*instance).OnMove) }

func (s *instances) OnEnter(state job.JobState, hook storeHook) func() {
	return s.on(hook, func(in *instance, f instanceHook) func() { return in.OnEnter(state, f) })
}

func (s *instances) OnExit(state job.JobState, hook storeHook) func() {
	return s.on(hook, func(in *instance, f instanceHook) func() { return in.OnExit(state, f) })
}

// on returns a function that removes the hook from the instances that there are by then.
func (s *instances) on(hook storeHook, method func(*instance, instanceHook) func()) func() {
	var removers []func()
	add := func(k store.Key) {
		removers = append(removers, method(s.live[k], func(ctx context.Context, m move) { hook(ctx, k, m) }))
	}
	for k := range s.live {
		add(k)
	}
	s.hooks = append(s.hooks, add)
	return func() {
		for _, remove := range removers {
			remove()
		}
	}
}

func (s *instances) Close() (err error) {
	for _, in := range s.live {
		err = errors.Join(err, in.Close())
	}
	return err
}
