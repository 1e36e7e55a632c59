package supervisortest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/supervisor"
)

// Stress runs n tasks, at most 10,000, with random cancels, panics, expiries
// and answers. Each must end exactly once, in a way that its script allows, and
// leave no goroutine even before the supervisor is closed.
func Stress(t *testing.T, backend Backend, n int) {
	inWorld(t, backend, false, func(w *world) {
		w.start(options{Grace: 3 * tick, Lease: 9 * tick})
		endings := w.endings()
		random := rand.New(rand.NewPCG(1, 2))
		scripts, finished := make([]script, n), make([]task, n)
		var callers sync.WaitGroup
		turns := make(chan struct{}, atOnce)
		for i := range scripts {
			scripts[i] = newScript(random, i)
			turns <- struct{}{}
			callers.Go(func() {
				finished[i] = scripts[i].play(w)
				<-turns
			})
		}
		callers.Wait()
		w.pass(20 * tick) // for the handlers that ignore their contexts
		for _, err := range w.takeReported() {
			if _, panicked := errors.AsType[*fsm.PanicError](err); !panicked {
				w.Error(err)
			}
		}

		outcomes := map[string]int{}
		for i, t := range finished {
			w.endedOnce(endings, t)
			outcomes[scripts[i].check(w, t)]++
		}
		w.Log(outcomes)
		same(w, "the number of different outcomes", len(outcomes), 5)
		same(w, "the supervisor's goroutines", goroutinesIn("fsmkit/supervisor."), 0)
	})
}

// atOnce is bounded because the race detector spends tens of kilobytes on every
// goroutine.
const atOnce = 1000

// Everything happens on a few ticks of the fake clock, so that much of it races.
const tick = time.Second

// A script is what one task's handler and callers do. Zero times mean never.
type script struct {
	number                        int
	namespace                     string
	ttl, cancelAt, answerAt, work time.Duration
	deaf, panics, fails, stubborn bool
}

func newScript(random *rand.Rand, number int) script {
	oneIn := func(n int) bool { return random.IntN(n) == 0 }
	sometime := func(n int) time.Duration {
		if !oneIn(n) {
			return 0
		}
		return time.Duration(1+random.IntN(5)) * tick
	}
	return script{
		number: number, namespace: fmt.Sprint("tenant ", number%7),
		ttl: sometime(3), cancelAt: sometime(3), answerAt: sometime(3), work: sometime(1),
		deaf: oneIn(5), panics: oneIn(8), fails: oneIn(8), stubborn: oneIn(8),
	}
}

func (s script) handle(ctx context.Context, run *supervisor.Run) (raw, error) {
	_ = run.Report(s.number%1000, "working") // nothing has had time to end the task
	result := fmt.Append(nil, s.number)
	if s.answerAt > 0 {
		answers, err := run.Ask(ctx, questions("a", "b"), "")
		if err != nil {
			return nil, err
		}
		result = answers["b"]
	}
	if s.deaf {
		time.Sleep(2 * s.work)
	} else {
		time.Sleep(s.work)
		if err := run.Checkpoint(); err != nil {
			return nil, err
		}
	}
	switch {
	case s.panics:
		panic("scripted")
	case s.fails:
		return nil, errors.New("scripted")
	}
	return result, nil
}

// play returns the finished task.
func (s script) play(w *world) task {
	scope := w.sup.In(s.namespace)
	t, err := scope.Go(w.ctx, request{Action: "stress", TTL: s.ttl, NotCancellable: s.stubborn}, s.handle)
	if err != nil {
		w.Error(err)
		return t
	}
	var others sync.WaitGroup
	defer others.Wait()
	at := func(when time.Duration, call func() (task, error)) {
		if when > 0 {
			others.Go(func() {
				time.Sleep(when)
				if _, err := call(); err != nil && (!s.stubborn || !errors.Is(err, supervisor.ErrNotCancellable)) {
					w.Error(err)
				}
			})
		}
	}
	at(s.cancelAt, func() (task, error) { return scope.Cancel(w.ctx, t.ID) })
	for _, key := range []string{"a", "b", "b"} {
		at(s.answerAt, func() (task, error) { return scope.Answer(w.ctx, t.ID, inputs{key: fmt.Append(nil, s.number)}) })
	}
	finished, err := scope.Wait(w.ctx, t.ID)
	if err != nil && finished.Fault == nil {
		w.Error(err)
	}
	return finished
}

// check returns how the task ended, which must be a way that s allows.
func (s script) check(w *world, t task) string {
	life := t.Finished.Sub(t.Created)
	cancels := s.cancelAt > 0 && !s.stubborn
	outcome := "completed"
	if t.Fault != nil {
		outcome = string(t.Fault.Kind)
	}
	allowed := map[string]bool{
		"completed": !s.panics && !s.fails && string(t.Result) == fmt.Sprint(s.number) && (!cancels || life <= s.cancelAt),
		"cancelled": cancels && life >= s.cancelAt && life <= s.cancelAt+3*tick,
		"expired":   life == s.ttl,
		"panicked":  s.panics,
		"failed":    s.fails && !s.panics,
	}
	// At the time to live only a clock can end it, and on a tie that is the
	// grace period's.
	inTime := s.ttl == 0 || life < s.ttl || life == s.ttl && (outcome == "expired" || outcome == "cancelled" && life == s.cancelAt+3*tick)
	if !allowed[outcome] || !inTime {
		w.Fatalf("%+v ended as %s after %v: %+v", s, outcome, life, t)
	}
	return outcome
}

// goroutinesIn counts the goroutines that run, or were started by, a package.
func goroutinesIn(pkg string) (n int) {
	stacks := make([]byte, 16<<20)
	for stack := range strings.SplitSeq(string(stacks[:runtime.Stack(stacks, true)]), "\n\n") {
		if strings.Contains(stack, pkg) {
			n++
		}
	}
	return n
}
