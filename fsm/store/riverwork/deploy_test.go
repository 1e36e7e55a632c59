package riverwork_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/riverqueue/river"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/order"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/renamed"
)

func TestAProcessWithoutTheJobsLeavesThemForOneThatHasThem(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		seen := new(list[string])
		app := func() *shop {
			s := newShop(t, d)
			tell := func(what string) func(context.Context, notice) error {
				return func(_ context.Context, n notice) error {
					seen.add(fmt.Sprint(what, ":", n.Key.ID, ":", n.After.Version()))
					return nil
				}
			}
			charges(s)
			s.OnCreate("created", tell("created"), riverwork.Options{})
			s.OnEnter(charging, "entered", tell("entered"), riverwork.Options{})
			s.OnMove(func(m order.OrderMove) bool { return m.Event == hold }, "held", tell("held"), riverwork.Options{})
			s.attach()
			return s
		}
		check(app().store.Close())

		reader := newShop(t, d) // which is never started
		reader.create(must(order.NewOrder(order.OrderData{Delay: time.Microsecond})))
		equal(t, "the state that Get finds", reader.machine().State(), charging)
		reader.fire(hold, release)
		gone := store.Key{ID: "gone"}
		must(reader.store.Create(t.Context(), gone, inState(charging)))
		check(reader.store.Purge(t.Context(), gone))

		s := app()
		s.work()
		s.awaitState(order.OrderStatePaid)
		eventually(t, "nothing is owed", func() bool { return s.count("fsm_order$waiting") == 0 })
		s.wantJobs("completed completed completed completed completed")
		s.wantHistory("checkout hold release charged")
		equal(t, "notices", sorted(seen.all()...), "created:A-1:0 created:gone:0 entered:A-1:1 entered:A-1:3 entered:gone:0 held:A-1:2")
		s.wantNoErrors()
	})
}

func TestWorkThatADeployAddsReachesTheMachinesInItsState(t *testing.T) {
	t.Parallel()
	for name, upgrader := range map[string]func(*shop) *shop{
		"by the program":         func(s *shop) *shop { return s },
		"by a tool without jobs": func(s *shop) *shop { return newShop(s.t, s.database) },
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(t *testing.T, d database) {
				newShop(t, d).create(inCart(), checkout, note)
				s, versions := newShop(t, d), new(list[uint64])
				s.Work(charging, func(_ context.Context, v visit) (event, error) {
					versions.add(v.Version)
					return nil, nil
				}, decline, riverwork.Options{})
				s.attach()
				s.work()
				for range 2 {
					upgrader(s).upgrade()
					eventually(t, "there is a job", func() bool { return len(s.jobs()) > 0 })
					s.wantJobs("completed")
				}
				s.fire(note)
				s.wantJobs("completed")
				equal(t, "the visit", versions.only(t), 1)
			})
		})
	}
}

func TestUpgradeForgetsAJobThatHasBeenRemoved(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		old := newShop(t, d)
		old.OnCreate("welcome", collect(new(list[notice])), riverwork.Options{})
		old.attachPaused()
		s := newShop(t, d)
		s.attach()
		s.create(inCart())
		equal(t, "owed before", s.count("fsm_order$waiting"), 1)
		s.upgrade()
		must(s.store.Create(t.Context(), store.Key{ID: "later"}, inCart()))
		equal(t, "owed afterwards", s.count("fsm_order$waiting"), 0)
	})
}

func TestAJobThatNoProcessHasIsForgottenInTheEnd(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		old := newShop(t, d)
		old.OnCreate("welcome", collect(new(list[notice])), riverwork.Options{})
		old.attachPaused()
		newShop(t, d).create(inCart())
		must(old.db.Exec(fmt.Sprintf(`UPDATE "fsm_order$waiting" SET at = at - %d`, (31 * 24 * time.Hour).Microseconds())))
		s := newShop(t, d)
		s.start(quickConfig())
		eventually(t, "it is reported", func() bool { return len(s.reported.all()) > 0 })
		equal(t, "the report names it", strings.Contains(s.reported.only(t).Error(), "welcome"), true)
		equal(t, "owed", s.count("fsm_order$waiting"), 0)
	})
}

func TestAfterUpgradeNoJobHasAFormerName(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		old := newShop(t, d)
		charges(old)
		old.OnMove(func(m order.OrderMove) bool { return m.Event == checkout }, "moved", collect(new(list[notice])), riverwork.Options{})
		old.attach()
		old.create(inCart(), checkout)
		must(old.db.Exec(`UPDATE river_job SET metadata = '{"fsmkit_result": {"event": "checkout", "args": "{}"}}' WHERE kind = 'fsmkit.work'`))

		s, _ := newRenamedShop(t, d)
		s.upgrade()
		var stored []string
		for _, job := range s.jobs() {
			stored = append(stored, string(job.EncodedArgs), string(job.Metadata))
		}
		text := strings.Join(stored, "\n")
		for name, want := range map[string]int{"charging": 0, "checkout": 0, "email": 0, "billing": 2, "submit": 2, "address": 2} {
			equal(t, "the mentions of "+name, strings.Count(text, name), want)
		}
	})
}

// The visit under the name that this spec lacks is carried along, and its job waits.
func TestAParentThatIsRenamedWithoutWasGetsNoSecondJob(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		open := func() (*shop, *list[visit]) {
			s, visits := newShop(t, d), new(list[visit])
			s.Work(order.OrderStateOpen, func(_ context.Context, v visit) (event, error) {
				visits.add(v)
				return nil, nil
			}, decline, riverwork.Options{})
			s.attach()
			return s, visits
		}
		old, _ := open()
		old.create(inCart(), checkout)
		rename := func(from, to string) {
			must(old.db.Exec(fmt.Sprintf(`UPDATE fsm_order SET visits = replace(visits, '"%s"', '"%s"')`, from, to)))
		}
		rename("open", "former")
		args := strings.Replace(string(old.jobs()[0].EncodedArgs), `"open"`, `"former"`, 1)
		must(old.db.Exec(`UPDATE river_job SET args = '` + args + `'`))

		s, visits := open()
		s.fire(note)
		s.upgrade()
		s.work()
		eventually(t, "the job is put off", func() bool { return len(s.reported.all()) > 0 })
		equal(t, "jobs", len(s.jobs()), 1)
		equal(t, "attempts", len(visits.all()), 0)
		rename("former", "open") // as "was" does
		s.wantJobs("completed")

		rename("open", "former") // now that its work is done
		s.upgrade()
		s.fire(note)
		s.wantJobs("completed")
		visits.only(t)
	})
}

func TestAJobIsOwedAcrossARename(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		old := newShop(t, d)
		charges(old)
		old.attachPaused()
		newShop(t, d).create(inCart(), checkout)
		s, calls := newRenamedShop(t, d)
		s.work()
		s.awaitState(renamed.OrderStatePaid)
		equal(t, "calls", calls.only(t), "visit:1")
	})
}

func TestAJobFollowsItsHandlerToAnotherQueue(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		old := newShop(t, d)
		charges(old)
		old.attach()
		old.create(inCart(), checkout)
		must(old.db.Exec(`UPDATE river_job SET scheduled_at = '2001-01-01 00:00:00.000'`))
		s := newShop(t, d)
		s.Work(charging, func(context.Context, visit) (event, error) { return charged, nil }, decline, riverwork.Options{Queue: "payments"})
		s.start(&river.Config{Logger: quiet})
		s.wantJobs("completed")
		equal(t, "its queue", s.jobs()[0].Queue, "payments")
	})
}
