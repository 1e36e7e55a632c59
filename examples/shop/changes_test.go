package main

import (
	"encoding/json"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
)

// The shop goes through each change of the manual under traffic, and every release leaves
// orders behind for the last one to finish.
func TestChanges(t *testing.T) {
	if os.Getenv("FSMKIT_LONG") != "1" || runtime.GOOS == "windows" {
		t.Skip("builds four shops, and stops them by a signal; set FSMKIT_LONG=1 to run it")
	}
	t.Parallel()
	buildReleases(t, teach, use, reshape, tidy)
	// Once no process of today is left, clients may send the new fields.
	taught := &release{"taught", teach.program, strings.Replace(teach.order, "}", `, "currency": "EUR", "note": "ring twice"}`, 1)}
	onBoth(t, func(t *testing.T, d database) {
		s := &rollout{crowd: newCrowd(newFleet(t, d)), left: map[*order]stop{}}
		s.current = s.startReady(today)
		s.leaveOrders()

		s.roll(&teach.release)
		s.roll(today) // a roll back
		s.roll(&teach.release)
		s.upgrade()
		s.checkOrders()
		s.roll(taught)
		s.leaveOrders()

		for _, c := range []*change{use, reshape, tidy} {
			if c.stopFirst {
				s.restart(&c.release)
			} else {
				s.roll(&c.release)
			}
			s.upgrade()
			s.checkOrders()
			if n := get[map[string]int](s.fleet, "/checks/count?currency=EUR"); n["open"]+n["on_hold"]+n["closed"]+n["lapsed"] != len(s.orders) {
				t.Errorf("under %s, the index has %v of %d orders", c.name, n, len(s.orders))
			}
			s.leaveOrders()
		}

		for o, at := range s.left {
			s.busy.Go(func() { o.do(at.then...) })
		}
		clear(s.left)
		ends := s.awaitEnds()
		s.checkOrders()
		s.await("each charge and email", func() bool { return len(s.outside()) == len(s.orders) })
		outside, tally := s.outside(), map[string]int{}
		for _, o := range s.orders {
			o.checkEnd(ends[o.id].Machine, outside[o.id])
			tally[o.placedBy.name+" "+ends[o.id].Machine.State]++
		}
		t.Log(tally)
		for _, f := range s.failures {
			if strings.Contains(f.body, store.ErrCorrupt.Error()) {
				t.Errorf("%s could not load an order for %s: %s", f.from.name, f.request, f.body)
			}
		}
	})
}

// A stop is a place in an order's life: the requests that lead there, and those that end it.
type stop struct {
	first, then []string
	// deadlines is how many an order has there, at least.
	deadlines int
}

var stops = []stop{
	{nil, []string{goodPayment, "ship", "deliver"}, 2},
	{[]string{"deliver", "hold 1"}, []string{"release 1", goodPayment, "ship"}, 1},
	{[]string{goodPayment, "hold 1", "deliver"}, []string{"release 1", "ship"}, 1},
	// Only the last release's timeout ends this one.
	{[]string{goodPayment, "ship"}, nil, 0},
	{[]string{goodPayment}, []string{"deliver", "ship"}, 0},
}

// A rollout replaces a crowd's one process again and again.
type rollout struct {
	*crowd
	current *process
	// left has the orders that wait for the end of the test.
	left map[*order]stop
}

func (s *rollout) startReady(r *release) *process {
	p := s.start(r)
	s.try(p, request{method: http.MethodGet, path: "/orders/none"})
	return p
}

func (s *rollout) stopCurrent() {
	if err := s.end(s.current, os.Interrupt); err != nil {
		s.t.Errorf("stopping %s: %v", s.current.name, err)
	}
}

// leaveOrders takes a new order to each stop.
func (s *rollout) leaveOrders() {
	for _, at := range stops {
		s.left[s.add(func(o *order) {
			o.place(time.Hour)
			o.do(at.first...)
		})] = at
	}
	s.busy.Wait()
}

// roll has two releases share some orders from start to end, and stops the old one amid others.
func (s *rollout) roll(r *release) {
	next := s.startReady(r)
	s.addRandom(6)
	s.busy.Wait()
	s.addRandom(3)
	s.stopCurrent()
	s.current = next
}

// restart stops the old release amid traffic, and then starts the new one.
func (s *rollout) restart(r *release) {
	s.addRandom(6)
	time.Sleep(200 * time.Millisecond)
	s.stopCurrent()
	s.current = s.startReady(r)
}

// upgrade runs beside the traffic that a deploy has left, and then waits for that.
func (s *rollout) upgrade() {
	if report := get[struct{ Changed, Unreadable int }](s.fleet, "/checks/upgrade"); report.Changed == 0 || report.Unreadable > 0 {
		s.t.Errorf("the Upgrade of %s reports %+v", s.current.name, report)
	}
	s.busy.Wait()
}

// checkOrders requires that every order lists with the data that it would have if it had been
// placed now, has its deadline, and verifies.
func (s *rollout) checkOrders() {
	all := s.list()
	for _, o := range s.orders {
		var want map[string]json.RawMessage
		check(json.Unmarshal([]byte(o.body(s.current.release)), &want))
		for name, value := range want {
			if got := all[o.id].Machine.Data[name]; string(got) != string(value) {
				s.t.Errorf("under %s, %s has %s for %s, want %s", s.current.name, o.id, got, name, value)
			}
		}
		if problem := get[string](s.fleet, "/checks/verify/"+o.id); problem != "" {
			s.t.Errorf("under %s: %s", s.current.name, problem)
		}
	}
	for o, at := range s.left {
		deadlines := all[o.id].Deadlines
		keepsDate := slices.ContainsFunc(deadlines, func(d deadline) bool { return d.At.Equal(o.payBy) })
		if len(deadlines) < at.deadlines || at.first == nil && !keepsDate {
			s.t.Errorf("under %s, %s has the deadlines %v", s.current.name, o.id, deadlines)
		}
	}
}
