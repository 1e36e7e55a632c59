package riverwork_test

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/riverqueue/river"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/order"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
)

func collect(notices *list[notice]) func(context.Context, notice) error {
	return func(_ context.Context, n notice) error {
		notices.add(n)
		return nil
	}
}

// joined runs do in a transaction of the test's, and commits it or rolls it back.
func joined(s *shop, commit bool, do func(sqlstore.Joined[order.Order, order.OrderState, event])) {
	tx := sqlstore.Join(must(s.db.BeginTx(s.t.Context(), nil)))
	do(s.store.In(tx))
	if commit {
		check(tx.Commit())
	} else {
		check(tx.Rollback())
	}
}

func TestEveryWayInAddsANoticeAndWork(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		enter   func(*shop)
		event   event
		history string
	}{
		"fired": {func(s *shop) { s.create(inCart(), checkout) }, checkout, "checkout charged"},
		"joined": {func(s *shop) {
			s.create(inCart())
			joined(s, true, func(in sqlstore.Joined[order.Order, order.OrderState, event]) {
				must(in.Fire(s.t.Context(), key, checkout))
			})
		}, checkout, "checkout charged"},
		"timed out": {func(s *shop) { s.create(must(order.NewOrder(order.OrderData{Delay: time.Millisecond}))) }, checkout, "checkout charged"},
		"created":   {func(s *shop) { s.create(inState(charging)) }, nil, "charged"},
		"created joined": {func(s *shop) {
			joined(s, true, func(in sqlstore.Joined[order.Order, order.OrderState, event]) {
				must(in.Create(s.t.Context(), key, inState(charging)))
			})
		}, nil, "charged"},
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(t *testing.T, d database) {
				s, notices := newShop(t, d), new(list[notice])
				visits := charges(s)
				s.OnEnter(order.OrderStateOpen, "opened", collect(notices), riverwork.Options{})
				s.attach()
				s.work()
				c.enter(s)
				eventually(t, "there are jobs", func() bool { return len(s.jobs()) > 0 })
				s.wantJobs("completed completed")
				s.wantHistory(c.history)
				n, v := notices.only(t), visits.only(t)
				equal(t, "the notice's key", n.Key, key)
				equal(t, "its event", n.Event, c.event)
				equal(t, "its state", n.After.State(), charging)
				equal(t, "it has a machine before", n.Before.State() != 0, c.event != nil)
				equal(t, "the visit", v, visit{Key: key, Machine: n.After, Version: n.After.Version(), IdempotencyKey: v.IdempotencyKey, Attempt: 1})
				equal(t, "errors", len(s.reported.all()), 0)
			})
		})
	}
}

func TestNoJobForWhatIsRolledBack(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s, ctx, errNo := newShop(t, d), t.Context(), errors.New("no")
		charges(s)
		s.OnEnter(charging, "entered", collect(new(list[notice])), riverwork.Options{})
		s.attachPaused()
		check(s.store.BeforeCommit(func(_ context.Context, _ *sql.Tx, k store.Key, _ order.OrderMove) error {
			return map[string]error{"vetoed": errNo, "timed": errNo}[k.ID]
		}))
		check(s.store.BeforeCreate(func(_ context.Context, _ *sql.Tx, k store.Key, _ order.Order) error {
			return map[string]error{"unborn": errNo}[k.ID]
		}))
		s.store.Start()

		s.create(inCart())
		joined(s, false, func(in sqlstore.Joined[order.Order, order.OrderState, event]) {
			must(in.Fire(ctx, key, checkout))
			must(in.Create(ctx, store.Key{ID: "other"}, inState(charging)))
		})
		_, err := s.store.FireIf(ctx, key, checkout, func(order.OrderMove) error { return errNo })
		equal(t, "FireIf", err, errNo)
		_, err = s.store.Create(ctx, key, inState(charging))
		equal(t, "a duplicate", errors.Is(err, store.ErrDuplicate), true)
		_, err = s.store.Create(ctx, store.Key{ID: "unborn"}, inState(charging))
		equal(t, "BeforeCreate", errors.Is(err, errNo), true)

		vetoed := store.Key{ID: "vetoed"}
		must(s.store.Create(ctx, vetoed, inCart()))
		_, err = s.store.Fire(ctx, vetoed, checkout)
		equal(t, "BeforeCommit", errors.Is(err, errNo), true)
		joined(s, true, func(in sqlstore.Joined[order.Order, order.OrderState, event]) {
			_, err := in.Fire(ctx, vetoed, checkout)
			equal(t, "BeforeCommit, joined", errors.Is(err, errNo), true)
		})
		must(s.store.Create(ctx, store.Key{ID: "timed"}, must(order.NewOrder(order.OrderData{Delay: time.Millisecond}))))
		eventually(t, "the timeout is put off", func() bool { return len(s.reported.all()) > 0 })
		equal(t, "jobs", len(s.jobs()), 0)

		s.fire(checkout)
		equal(t, "jobs of a move that commits", len(s.jobs()), 2)
	})
}

func TestARepeatedRequestAddsNoJob(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s := newShop(t, d)
		charges(s)
		s.attach()
		s.create(inState(charging))
		for range 2 {
			must(s.store.FireWith(t.Context(), key, order.OrderEventRestart{}, store.FireOptions{ID: "again"}))
		}
		equal(t, "jobs", len(s.jobs()), 2)
	})
}

func TestMistakesAreReturned(t *testing.T) {
	t.Parallel()
	none, d := collect(new(list[notice])), newSQLite(t)
	for want, declare := range map[string]func(*shop){
		"the work of charging is declared twice": func(s *shop) { charges(s); charges(s) },
		`the notice "a" is declared twice`: func(s *shop) {
			s.OnCreate("a", none, riverwork.Options{})
			s.OnEnter(charging, "a", none, riverwork.Options{})
		},
		"the work of charging has a nil function": func(s *shop) { s.Work(charging, nil, decline, riverwork.Options{}) },
		`the notice "a" has a nil function`:       func(s *shop) { s.OnMove(nil, "a", none, riverwork.Options{}) },
		"a notice has no name":                    func(s *shop) { s.OnCreate("", none, riverwork.Options{}) },
		"OrderState(99) is not a state":           func(s *shop) { s.OnEnter(99, "a", none, riverwork.Options{}) },
		"has -1 attempts":                         func(s *shop) { s.OnCreate("a", none, riverwork.Options{Attempts: -1}) },
		"has 40000 attempts":                      func(s *shop) { s.OnCreate("a", none, riverwork.Options{Attempts: 40_000}) },
		"a negative timeout":                      func(s *shop) { s.OnCreate("a", none, riverwork.Options{Timeout: -1}) },
		"only for work":                           func(s *shop) { s.OnCreate("a", none, riverwork.Options{CancelOnExit: true}) },
		"queue name is invalid":                   func(s *shop) { s.OnCreate("a", none, riverwork.Options{Queue: "shop.Payments"}) },
		"text without NUL":                        func(s *shop) { s.OnCreate("a\x00", none, riverwork.Options{}) },
		"Options.Paused":                          func(s *shop) { s.store.Start() },
		"attached already":                        func(s *shop) { s.attach() },
	} {
		s := newShop(t, d)
		declare(s)
		if _, err := riverwork.Start(t.Context(), nil, s.Jobs); !errors.Is(err, fsm.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestAttachRefusesAClientThatWouldRefuseTheJobs(t *testing.T) {
	t.Parallel()
	d := newSQLite(t)
	for want, c := range map[string]struct {
		queue  string
		config *river.Config
	}{
		"AddWorkers":    {"", &river.Config{Workers: river.NewWorkers()}},
		"shop.Payments": {"shop.Payments", &river.Config{}},
	} {
		s := newShop(t, d)
		s.OnCreate("welcome", collect(new(list[notice])), riverwork.Options{Queue: c.queue})
		err := s.Attach(must(river.NewClient(d.riverDriver(s.db), c.config)))
		if !errors.Is(err, fsm.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestDeclaringTooLatePanics(t *testing.T) {
	t.Parallel()
	s := newShop(t, newSQLite(t))
	s.attach()
	defer func() {
		equal[any](t, "the panic", recover(), "riverwork: the work of charging is declared after Start or Attach")
	}()
	charges(s)
}

func sorted(texts ...string) string { return strings.Join(slices.Sorted(slices.Values(texts)), " ") }
