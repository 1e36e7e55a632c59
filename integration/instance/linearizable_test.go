package instance

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/fsmkit/fsmkit/fsm"
)

const clients, callsEach, rounds = 4, 40, 40

// A recorder makes calls on an instance and keeps their history.
type recorder[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	def   *fsm.Definition[M, S, E]
	inst  *fsm.Instance[M, S, E]
	owner func(M) int

	clock   atomic.Int64 // orders calls exactly, which a real clock may not
	mu      sync.Mutex
	history []porcupine.Operation
}

func (r *recorder[M, S, E]) call(ctx context.Context, req request) {
	op := porcupine.Operation{Input: req, Call: r.clock.Add(1)}
	op.Output = r.send(ctx, req)
	op.Return = r.clock.Add(1)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.history = append(r.history, op)
}

func (r *recorder[M, S, E]) send(ctx context.Context, req request) (got reply) {
	see := func(m M) { got.seen = &lockState{r.owner(m), m.Version()} }
	if req.event == "" {
		see(r.inst.Current())
		return got
	}
	e, err := r.def.ParseEvent(req.event, json.RawMessage(fmt.Sprintf(`{"owner":%d}`, req.owner)))
	switch {
	case err != nil:
		got.err = err
	case req.checked:
		got.err = r.inst.FireIf(ctx, e, func(m fsm.Move[M, S, E]) error {
			see(m.Before)
			runtime.Gosched()
			if req.veto {
				return errVeto
			}
			return nil
		})
	default:
		got.err = r.inst.Fire(ctx, e)
	}
	return got
}

// client makes random calls, a few of them with a context that soon ends.
func (r *recorder[M, S, E]) client(t *testing.T, owner int, random *rand.Rand) {
	for range callsEach {
		req := request{event: []string{"", "acquire", "renew", "release"}[random.IntN(4)], owner: owner}
		req.checked = req.event != "" && random.IntN(3) == 0
		req.veto = req.checked && random.IntN(3) == 0
		patience := time.Hour
		if random.IntN(8) == 0 {
			patience = time.Duration(random.IntN(50)) * time.Microsecond
		}
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		r.call(ctx, req)
		cancel()
		runtime.Gosched()
	}
}

// addHooks adds a hook that checks its own order and fires an event of its own.
func (r *recorder[M, S, E]) addHooks(t *testing.T) (versions *uint64) {
	versions = new(uint64)
	r.inst.OnMove(func(ctx context.Context, m fsm.Move[M, S, E]) {
		if *versions++; m.After.Version() != *versions {
			t.Errorf("hook %d is for version %d", *versions, m.After.Version())
		}
		runtime.Gosched()
		if m.Event.EventName() == "acquire" {
			r.call(ctx, request{event: "renew", owner: r.owner(m.After)})
		}
	})
	return versions
}

func checkHistories[M fsm.Machine[S], S fsm.State, E fsm.Event](t *testing.T, def *fsm.Definition[M, S, E], m M, owner func(M) int, expires bool) {
	for round := range rounds {
		r := &recorder[M, S, E]{def: def, inst: fsm.NewInstance(def, m, fsm.Backlog(2, time.Hour)), owner: owner}
		var hooked *uint64
		if round%2 == 1 {
			hooked = r.addHooks(t)
		}
		var wg sync.WaitGroup
		for c := 1; c <= clients; c++ {
			wg.Go(func() { r.client(t, c, rand.New(rand.NewPCG(uint64(round), uint64(c)))) })
		}
		wg.Wait()
		if err := r.inst.Close(); err != nil {
			t.Fatal(err)
		}
		r.call(t.Context(), request{})

		if version := r.inst.Current().Version(); version == 0 || hooked != nil && *hooked != version {
			t.Errorf("round %d: at version %d, nothing moved or a hook was lost", round, version)
		}
		// A hook on the timer's goroutine can fire after Close, to no effect.
		history := slices.DeleteFunc(r.history, func(op porcupine.Operation) bool { return op.Output.(reply).err == fsm.ErrClosed }) //nolint:errorlint // never wrapped
		if !porcupine.CheckOperations(model(expires), history) {
			t.Fatalf("round %d is not linearizable: %+v", round, history)
		}
	}
}

func TestHistoriesAreLinearizable(t *testing.T) {
	t.Run("without timeouts", func(t *testing.T) {
		latch, err := NewLatch(LatchData{})
		if err != nil {
			t.Fatal(err)
		}
		checkHistories(t, LatchMachine, latch, func(l Latch) int { return l.Data().Owner }, false)
	})
	t.Run("with timeouts", func(t *testing.T) {
		checkHistories(t, LeaseMachine, newLease(t, 50*time.Microsecond), func(l Lease) int { return l.Data().Owner }, true)
	})
}
