package stores

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/integration/stores/internal/payment"
)

func hooksOfOverdueTimeouts(t *testing.T, s payments) {
	const overdue, callers = 5000, 100
	paid := newPayment(t)
	ok(t, paid.Fire(payment.PaymentEventPay{}))
	ok(t, together(callers, func(caller int) (err error) {
		for i := caller; i < overdue && err == nil; i += callers {
			_, err = s.Create(t.Context(), key(fmt.Sprint(i)), paid)
		}
		return err
	}))
	var mu sync.Mutex
	var running, most, ended int
	s.OnMove(func(context.Context, store.Key, payment.PaymentMove) {
		mu.Lock()
		running++
		most = max(most, running)
		mu.Unlock()
		time.Sleep(time.Second)
		mu.Lock()
		running--
		ended++
		mu.Unlock()
	})
	pass(time.Hour + 3*time.Second)
	counts, err := s.Count(t.Context(), store.Query[payment.PaymentState]{AllNamespaces: true})
	ok(t, err)
	same(t, "the timeouts that have fired without waiting for hooks", counts[payment.PaymentStateSettled], overdue)
	pass(time.Minute)
	same(t, "the most hooks at once, and all that ran", []int{most, ended}, []int{256, overdue})
}

// Close cannot tell which store's or instance's hook it is called from. One entry's first hook
// ends while it waits, and the other's only after it has given up.
func closedFromAnotherHook(t *testing.T, s payments) {
	var closed atomic.Bool
	seconds := make(chan string, 2)
	s.OnMove(func(_ context.Context, k store.Key, _ payment.PaymentMove) {
		time.Sleep(map[string]time.Duration{"quick": time.Second, "slow": time.Minute}[k.ID])
	})
	s.OnMove(func(_ context.Context, k store.Key, _ payment.PaymentMove) {
		seconds <- fmt.Sprint(k.ID, ", closed: ", closed.Load())
	})
	var fired []<-chan error
	for _, id := range []string{"quick", "slow"} {
		ok(t, errOf(s.Create(t.Context(), key(id), newPayment(t))))
		fired = append(fired, aside(func() error { return errOf(s.Fire(t.Context(), key(id), payment.PaymentEventPay{})) }))
	}
	in := fsm.NewInstance(payment.PaymentMachine, newPayment(t))
	defer in.Close()
	in.OnMove(func(context.Context, payment.PaymentMove) { closed.Store(s.Close() == nil) })
	ok(t, in.Fire(t.Context(), payment.PaymentEventPay{}))
	same(t, "closed", closed.Load(), true)
	for _, result := range fired {
		ok(t, <-result)
	}
	pass(time.Minute)
	same(t, "the second hooks", []any{len(seconds), <-seconds}, []any{1, "quick, closed: false"})
}
