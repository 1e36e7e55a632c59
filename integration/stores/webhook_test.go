package stores

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl/operation"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
	"github.com/fsmkit/fsmkit/integration/stores/internal/payment"
)

type payments = store.Store[payment.Payment, payment.PaymentState, payment.PaymentEvent]

// paymentCases hold on every store.
var paymentCases = map[string]func(*testing.T, payments){
	"a request with its keys in another order is a repeat": keysInAnotherOrder,
	"a webhook that comes again is a repeat":               webhookComesAgain,
	"a time that is given is kept":                         givenTimeIsKept,
	"overdue timeouts run 256 hooks at once":               hooksOfOverdueTimeouts,
	"no hook begins once another hook has closed a store":  closedFromAnotherHook,
}

func TestMemoryPayments(t *testing.T) {
	for name, test := range paymentCases {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := store.NewMemory(payment.PaymentMachine, store.MemoryOptions{History: true})
				defer s.Close()
				test(t, s)
			})
		})
	}
}

func TestSQLitePayments(t *testing.T)   { sqlPaymentCases().run(t, newSQLite) }
func TestPostgresPayments(t *testing.T) { sqlPaymentCases().run(t, newPostgres) }

func sqlPaymentCases() cases {
	all := cases{
		"a move that is tried again has the time of that try":   timeOfTheLastTry,
		"a limit on one history does not pass on to a function": historyLimitStaysWithItsEntry,
	}
	for name, test := range paymentCases {
		all[name] = func(t *testing.T, d database) {
			s, _ := open(t, d, payment.PaymentMachine, seldom)
			test(t, s)
		}
	}
	return all
}

func newPayment(t *testing.T) payment.Payment {
	m, err := payment.NewPayment(payment.PaymentData{})
	ok(t, err)
	return m
}

func keysInAnotherOrder(t *testing.T, s payments) {
	ok(t, errOf(s.Create(t.Context(), key("a"), newPayment(t))))
	pay := func(body string) error {
		return errOf(s.FireWith(t.Context(), key("a"), payment.PaymentEventPay{Cents: 5, Body: json.RawMessage(body)}, store.FireOptions{ID: "w1"}))
	}
	ok(t, pay(`{"a":[1,{"x":1,"y":2}],"n":9007199254740993}`))
	ok(t, pay(`{"n": 9007199254740993, "a": [1, {"y": 2, "x": 1}]}`))
	is(t, pay(`{"a":[{"x":1,"y":2},1],"n":9007199254740993}`), fsm.ErrInvalid)
	is(t, pay(`{"a":[1,{"x":1,"y":2}],"n":9007199254740992}`), fsm.ErrInvalid)
	entry, err := s.Get(t.Context(), key("a"))
	ok(t, err)
	same(t, "the cents", entry.Machine.Data().Cents, 5)
}

func webhookComesAgain(t *testing.T, s payments) {
	ctx, once := t.Context(), store.FireOptions{ID: "w1"}
	ok(t, errOf(s.Create(ctx, key("a"), newPayment(t))))
	pass(time.Minute)
	paid := time.Now().UTC()
	for _, event := range []payment.PaymentEventPay{{Cents: 5}, {Cents: 5}, {Cents: 5, At: paid.Add(time.Second)}} {
		entry, err := s.FireWith(ctx, key("a"), event, once)
		ok(t, err)
		same(t, "the version and the time", []any{entry.Machine.Version(), entry.Machine.Data().Paid}, []any{uint64(1), paid})
		pass(time.Minute)
	}
	is(t, errOf(s.FireWith(ctx, key("a"), payment.PaymentEventPay{Cents: 6}, once)), fsm.ErrInvalid)

	pass(2 * time.Hour)
	entry, err := s.Get(ctx, key("a"))
	ok(t, errors.Join(err, s.Verify(ctx, key("a"))))
	same(t, "the time in the timeout's event", entry.Machine.Data().Settled, paid.Add(time.Hour))
	history, err := s.History(ctx, key("a"))
	ok(t, err)
	replayed, err := payment.PaymentMachine.Replay(history.Initial, history.Events()...)
	ok(t, err)
	same(t, "the replay", replayed, entry.Machine)
}

func givenTimeIsKept(t *testing.T, s payments) {
	given := time.Date(1999, 5, 6, 7, 8, 9, 10, time.UTC)
	ok(t, errOf(s.Create(t.Context(), key("a"), newPayment(t))))
	entry, err := s.Fire(t.Context(), key("a"), payment.PaymentEventPay{At: given})
	ok(t, err)
	same(t, "the time", entry.Machine.Data().Paid, given)
}

func timeOfTheLastTry(t *testing.T, d database) {
	s, _ := open(t, d, payment.PaymentMachine, sqlstore.Options{Paused: true})
	type change = sqlstore.Change[payment.Payment, payment.PaymentEvent]
	// A move that this chooses leaves its batch, and is tried again alone.
	slowly := func(c change) bool {
		time.Sleep(time.Second)
		return c.Kind == sqlstore.Move
	}
	ok(t, s.BeforeChange(slowly, func(context.Context, *sql.Tx, change) error { return nil }))
	ok(t, errOf(s.Create(t.Context(), key("a"), newPayment(t))))
	entry, err := s.Fire(t.Context(), key("a"), payment.PaymentEventPay{})
	ok(t, err)
	same(t, "the time", entry.Machine.Data().Paid, entry.Updated)
}

func historyLimitStaysWithItsEntry(t *testing.T, d database) {
	s, db := open(t, d, payment.PaymentMachine, sqlstore.Options{Paused: true})
	others, _ := open(t, d, order.OrderMachine, seldom)
	ok(t, s.BeforeCreate(func(ctx context.Context, tx *sql.Tx, k store.Key, _ payment.Payment) error {
		return errOf(others.In(sqlstore.Join(tx)).Create(ctx, k, newOrder(t, order.OrderData{})))
	}))
	ok(t, errOf(s.Create(operation.LimitHistory(t.Context(), 7), key("a"), newPayment(t))))
	same(t, "the entries", []int{count(t, db, `fsm_payment WHERE max_history = 7`), count(t, db, `fsm_order WHERE max_history IS NULL`)}, []int{1, 1})
}

func TestAnInstanceFillsInTheTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := fsm.NewInstance(payment.PaymentMachine, newPayment(t))
		defer in.Close()
		var events []payment.PaymentEvent
		in.OnMove(func(_ context.Context, move payment.PaymentMove) { events = append(events, move.Event) })
		in.Start()
		given := time.Date(1999, 5, 6, 7, 8, 9, 10, time.UTC)
		pass(time.Minute)
		now := time.Now().UTC()
		ok(t, in.Fire(t.Context(), payment.PaymentEventPay{}))
		ok(t, in.Fire(t.Context(), &payment.PaymentEventPay{}))
		ok(t, in.FireIf(t.Context(), payment.PaymentEventPay{}, func(payment.PaymentMove) error { return nil }))
		ok(t, in.Fire(t.Context(), payment.PaymentEventPay{At: given}))
		pass(2 * time.Hour)
		filled := payment.PaymentEventPay{At: now}
		same(t, "the events", events, []payment.PaymentEvent{
			filled, filled, filled, payment.PaymentEventPay{At: given}, payment.PaymentEventSettle{At: now.Add(time.Hour)},
		})
		replayed, err := payment.PaymentMachine.Replay(newPayment(t), events...)
		ok(t, err)
		same(t, "the replay", replayed, in.Current())
	})
}
