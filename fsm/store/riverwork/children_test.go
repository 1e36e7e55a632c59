package riverwork_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/riverqueue/river"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/order"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/renamed"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/fsm/store/storeimpl"
)

type childEntry = store.Entry[order.Order, order.OrderState]

// A family is orders that have a child in another table, while they are open, for each word of their email.
// Each child's end is a note with its name and state.
type family struct {
	*shop
	children *shop
}

func newFamily(t *testing.T, d database, policy store.Policy) family {
	f := family{shop: newShop(t, d)}
	f.children = openProcess(t, d, f.db, order.OrderMachine, sqlstore.Options{Table: "children", Policy: policy})
	return f
}

func startFamily(t *testing.T, d database) family {
	f := newFamily(t, d, store.Policy{})
	f.declareAndStart()
	return f
}

func (f family) declareAndStart() {
	riverwork.Children(f.Jobs, order.OrderStateOpen, f.children.Jobs, childrenOf, noteOf, cancelOf)
	f.start(quickConfig(), f.children.Jobs)
}

func childrenOf(parent order.Order) (map[string]order.Order, error) {
	children := map[string]order.Order{}
	for name := range strings.FieldsSeq(parent.Data().Email) {
		data := order.OrderData{Receipt: name}
		switch name {
		case "failing":
			return nil, errDown
		case "late":
			data.Delay = time.Millisecond
		}
		children[name] = must(order.NewOrder(data))
		if name == "finished" {
			children[name] = inState(order.OrderStatePaid)
		}
	}
	return children, nil
}

func noteOf(name string, child order.Order) event {
	return order.OrderEventNote{Text: fmt.Sprint(name, ":", child.State())}
}

func cancelOf(child order.Order) event {
	// A note leaves a child live, so a second would show.
	return map[string]event{"detached": nil, "stubborn": release, "slow": note, "a": cancel, "b": cancel}[child.Data().Receipt]
}

func withChildren(names string) order.Order {
	return must(order.NewOrder(order.OrderData{Email: names}))
}

func (f family) list() []childEntry {
	return must(f.children.store.List(f.t.Context(), store.Query[order.OrderState]{Parent: key, Limit: 1000})).Entries
}

// child returns the key of the latest child with a name.
func (f family) child(name string) store.Key {
	for _, child := range slices.Backward(f.list()) {
		if strings.HasPrefix(child.Key.ID, key.ID+"."+name+".") {
			return child.Key
		}
	}
	panic("no child is called " + name)
}

// settle waits until no job is left to add or to run.
func (f family) settle() {
	eventually(f.t, "all jobs have ended", func() bool {
		owed := f.count("fsm_order$waiting") + f.count("children$waiting")
		var unfinished int
		check(f.db.QueryRow(`SELECT count(*) FROM river_job WHERE finalized_at IS NULL`).Scan(&unfinished))
		return owed+unfinished == 0
	})
}

func (f family) wantNotes(want string) {
	f.t.Helper()
	f.settle()
	var notes []string
	for _, record := range must(f.store.History(f.t.Context(), key)).Records {
		if e, ok := record.Event.(order.OrderEventNote); ok {
			notes = append(notes, e.Text)
		}
	}
	equal(f.t, "what the parent was told", sorted(notes...), want)
}

func (f family) wantChildren(want string) {
	f.t.Helper()
	f.settle()
	var got []string
	for _, child := range f.list() {
		equal(f.t, "its parent", child.Parent, key)
		got = append(got, fmt.Sprint(child.Machine.Data().Receipt, ":", child.Machine.State(), "@", child.Machine.Version()))
	}
	equal(f.t, "children", sorted(got...), want)
}

var byOperator = store.FireOptions{Actor: "ops", Reason: "stuck"}

// inWhichever runs test with the moves made by the process that has the jobs, and by one that has none.
func inWhichever(t *testing.T, test func(t *testing.T, f, mover family)) {
	t.Parallel()
	t.Run("here", func(t *testing.T) {
		onBoth(t, func(t *testing.T, d database) {
			f := startFamily(t, d)
			test(t, f, f)
		})
	})
	t.Run("elsewhere", func(t *testing.T) {
		onBoth(t, func(t *testing.T, d database) { test(t, startFamily(t, d), newFamily(t, d, store.Policy{})) })
	})
}

func TestAParentIsToldOnceOfEachChildThatEnds(t *testing.T) {
	inWhichever(t, func(t *testing.T, f, mover family) {
		ctx, children := t.Context(), mover.children.store
		mover.create(withChildren("moved overridden purged revived finished live"), checkout)
		f.settle()
		must(children.Fire(ctx, f.child("moved"), cancel))
		check(children.Delete(ctx, f.child("moved")))
		must(children.Override(ctx, f.child("overridden"), inState(order.OrderStatePaid), byOperator))
		check(children.Purge(ctx, f.child("purged")))
		revived := f.child("revived")
		for _, state := range []order.OrderState{order.OrderStatePaid, order.OrderStateCart, order.OrderStateCancelled, order.OrderStateCart} {
			must(children.Override(ctx, revived, inState(state), byOperator))
		}
		check(f.children.store.Purge(ctx, revived))
		must(children.Fire(ctx, f.child("live"), checkout))
		f.wantNotes("finished:paid moved:cancelled overridden:paid purged:cart revived:paid")
		f.wantNoErrors()
		f.children.wantNoErrors()
	})
}

func TestEachLiveChildIsToldOnceWhenTheVisitEnds(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*shop){
		"a move":      func(s *shop) { s.fire(hold) },
		"an override": func(s *shop) { override(s, order.OrderStateOnHold) },
		"a purge":     func(s *shop) { check(s.store.Purge(s.t.Context(), key)) },
	} {
		t.Run(name, func(t *testing.T) {
			inWhichever(t, func(t *testing.T, f, mover family) {
				mover.create(withChildren("a detached slow stubborn"), checkout, order.OrderEventRestart{})
				f.wantChildren("a:cart@0 detached:cart@0 slow:cart@0 stubborn:cart@0")
				end(mover.shop)
				const want = "a:cancelled@1 detached:cart@0 slow:cart@1 stubborn:cart@0"
				f.wantChildren(want)
				if name != "a purge" {
					f.wantNotes("a:cancelled")
					// As after a crash, the jobs run again.
					must(f.db.Exec(`UPDATE river_job SET state = 'available', finalized_at = NULL WHERE kind = 'fsmkit.children'`))
					f.wantChildren(want)
				}
				refused, _ := errors.AsType[*riverwork.RefusedError](f.reported.only(t))
				equal(t, "the child that refused", refused.Key, f.child("stubborn"))
				f.children.wantNoErrors()
			})
		})
	}
}

func TestEachVisitHasChildrenOfItsOwn(t *testing.T) {
	inWhichever(t, func(t *testing.T, f, mover family) {
		mover.create(withChildren("a"))
		joined(mover.shop, true, func(in sqlstore.Joined[order.Order, order.OrderState, event]) {
			for _, e := range []event{checkout, hold, release} {
				must(in.Fire(t.Context(), key, e))
			}
		})
		f.wantChildren("a:cancelled@1 a:cart@0")
		f.wantNotes("a:cancelled")
	})
}

func TestChildrenAreCreatedWithTheirVisitOrNotAtAll(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		f, ctx := newFamily(t, d, store.Policy{Capacity: 2}), t.Context()
		f.declareAndStart()
		for names, want := range map[string]error{"failing": errDown, "a b c": store.ErrFull, strings.Repeat("x", 257): fsm.ErrInvalid} {
			f.create(withChildren(names))
			if _, err := f.store.Fire(ctx, key, checkout); !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
			f.wantHistory("")
			check(f.store.Purge(ctx, key))
		}
		f.create(withChildren("a b"))
		joined(f.shop, false, func(in sqlstore.Joined[order.Order, order.OrderState, event]) { must(in.Fire(ctx, key, checkout)) })
		equal(t, "children", f.count("children"), 0)

		created := new(list[store.Key])
		f.children.store.OnCreate(func(_ context.Context, k store.Key, _ order.Order) { created.add(k) })
		f.fire(checkout)
		equal(t, "children as the move returns", len(f.list()), 2)
		parents, children := storeimpl.JobsOf(f.store), storeimpl.JobsOf(f.children.store)
		equal(t, "the children's store", parents.ChildrenIn(uint16(order.OrderStateOpen)), children)
		equal(t, "the parent's store", must(children.ParentOf(ctx, f.child("a"))), parents)
		eventually(t, "their hooks have run", func() bool { return len(created.all()) == 2 })
	})
}

func TestAChildsTimeoutAndWorkFollowItsCreation(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		f := newFamily(t, d, store.Policy{})
		charges(f.children)
		f.declareAndStart()
		f.create(withChildren("late"), checkout)
		must(f.store.Wait(t.Context(), key, func(m order.Order) bool { return m.Data().Notes > 0 }))
		f.wantNotes("late:paid")
	})
}

func TestAParentsRefusalIsReported(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		f := startFamily(t, d)
		f.create(withChildren("a"), checkout, cancel)
		f.wantChildren("a:cancelled@1")
		refused, _ := errors.AsType[*riverwork.RefusedError](f.children.reported.only(t))
		equal(t, "the parent", refused.Key, key)
	})
}

func TestChildrenMayHaveChildrenOfTheirOwnMachine(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s := newShop(t, d)
		tree := func(depth int) order.Order {
			return must(order.RestoreOrder(charging, 0, order.OrderData{Tries: depth}))
		}
		riverwork.Children(s.Jobs, charging, s.Jobs, func(parent order.Order) (map[string]order.Order, error) {
			switch depth := parent.Data().Tries; {
			case depth < 0:
				return map[string]order.Order{strings.Repeat("x", 256): parent}, nil
			case depth > 0:
				return map[string]order.Order{"left": tree(depth - 1), "right": tree(depth - 1)}, nil
			}
			return nil, nil
		}, func(string, order.Order) event { return nil }, func(order.Order) event { return cancel })
		s.start(quickConfig())
		_, err := s.store.Create(t.Context(), key, tree(-1))
		equal(t, "endless generations", errors.Is(err, fsm.ErrInvalid) && strings.Contains(err.Error(), "16 generations"), true)
		s.create(tree(3))
		equal(t, "entries", s.count("fsm_order"), 15)
		s.fire(cancel)
		eventually(t, "all are cancelled", func() bool {
			return must(s.store.Count(t.Context(), store.Query[order.OrderState]{Namespace: key.Namespace}))[order.OrderStateCancelled] == 15
		})
		s.wantNoErrors()
	})
}

func TestChildrenThatADeployAddsAndARenameOfTheirState(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		newShop(t, d).create(withChildren("a b"), checkout)
		old := startFamily(t, d)
		old.fire(order.OrderEventRestart{})
		equal(t, "children before the upgrade", len(old.list()), 0)
		old.upgrade()
		old.upgrade()
		old.wantChildren("a:cart@0 b:cart@0")
		old.stop()
		must(old.children.store.Fire(t.Context(), old.child("a"), cancel))

		s := newProcess(t, d, renamed.OrderMachine)
		children := openProcess(t, d, s.db, order.OrderMachine, sqlstore.Options{Table: "children"})
		riverwork.Children(s.Jobs, renamed.OrderStateActive, children.Jobs,
			func(renamed.Order) (map[string]order.Order, error) { return nil, errors.New("it has its children") },
			func(string, order.Order) renamed.OrderEvent { return renamed.OrderEventNote{} }, cancelOf)
		check(riverwork.AddWorkers(s.config.Workers, s.Jobs, children.Jobs))
		s.config.Queues[riverwork.ChildrenQueue] = s.config.Queues["default"]
		s.client = must(river.NewClient(d.riverDriver(s.db), s.config))
		check(errors.Join(s.Attach(s.client), children.Attach(s.client)))
		s.upgrade()
		var mentions int
		check(s.db.QueryRow(`SELECT count(*) FROM children WHERE parent LIKE '%"open"%'`).Scan(&mentions))
		equal(t, "children with the former name", mentions, 0)
		equal(t, "the job has it", strings.Contains(string(s.jobs()[0].EncodedArgs), `"open"`), false)
		s.work()
		s.fire(renamed.OrderEventHold{})
		old.wantChildren("a:cancelled@1 b:cancelled@1")
		equal(t, "notes", s.machine().Data().Notes, 2)
	})
}

// As a saga does, the parent has other children in the same store when it goes back.
func TestTwoStatesMayHaveChildrenInOneStore(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		f := newFamily(t, d, store.Policy{})
		riverwork.Children(f.Jobs, order.OrderStateOnHold, f.children.Jobs, childrenOf,
			func(name string, _ order.Order) event { return order.OrderEventNote{Text: "undone:" + name} },
			func(order.Order) event { return nil })
		f.declareAndStart()
		f.create(withChildren("a"), checkout, hold)
		f.wantChildren("a:cancelled@1 a:cart@0")
		must(f.children.store.Fire(t.Context(), f.child("a"), cancel))
		f.wantNotes("a:cancelled undone:a")
	})
}

func TestStartNeedsTheJobsOfParentsAndChildren(t *testing.T) {
	t.Parallel()
	f := newFamily(t, newSQLite(t), store.Policy{})
	riverwork.Children(f.Jobs, order.OrderStateOpen, f.children.Jobs, childrenOf, noteOf, cancelOf)
	if _, err := riverwork.Start(t.Context(), nil, f.Jobs); !errors.Is(err, fsm.ErrInvalid) || !strings.Contains(err.Error(), "the Jobs of both") {
		t.Errorf("got %v", err)
	}
}
