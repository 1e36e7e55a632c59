package riverwork_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/chart"
)

type (
	chartShop  = process[chart.Order, chart.OrderState, chart.OrderEvent]
	chartVisit = riverwork.Visit[chart.Order]
)

// newChartShop returns a shop whose one order is to be charged once the gate opens.
func newChartShop(t *testing.T, d database) (*chartShop, gate, *list[string]) {
	s, g, calls := newProcess(t, d, chart.OrderMachine), newGate(), new(list[string])
	for _, state := range []chart.OrderState{chart.OrderStateCharging, chart.OrderStateChecking} {
		s.Work(state, func(ctx context.Context, v chartVisit) (chart.OrderEvent, error) {
			calls.add(fmt.Sprint(state, ":", v.Version))
			g.pass(ctx)
			return chart.OrderEventCharged{Receipt: "r1"}, nil
		}, func(chartVisit, error) chart.OrderEvent { return nil }, riverwork.Options{})
	}
	s.OnEnter(chart.OrderStateChecking, "checked", func(_ context.Context, n riverwork.Notice[chart.Order, chart.OrderEvent]) error {
		calls.add(n.Event.EventName() + ":" + n.After.Data().Receipt)
		return nil
	}, riverwork.Options{})
	s.attach()
	s.create(must(chart.NewOrder(chart.OrderData{})))
	return s, g, calls
}

func TestAVisitOutlastsAnotherRegionsMove(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s, g, calls := newChartShop(t, d)
		s.fire(chart.OrderEventShip{})
		close(g.opened)
		s.work()
		s.wantJobs("completed completed")
		equal(t, "calls", sorted(calls.all()...), "charged:r1 charging:0")
		equal(t, "state", s.machine().State(), chart.OrderStateClosed)
	})
}

func TestAHistoryBeginsANewVisit(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s, g, calls := newChartShop(t, d)
		s.fire(chart.OrderEventHold{}, chart.OrderEventRelease{})
		close(g.opened)
		s.work()
		s.wantJobs("cancelled completed completed")
		equal(t, "calls", sorted(calls.all()...), "charged:r1 charging:2")
	})
}

// The release passes through charging and checking, so neither gets a job.
func TestAHeldResultIsNotChargedAgain(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s, g, calls := newChartShop(t, d)
		s.work()
		<-g.reached
		s.fire(chart.OrderEventHold{})
		close(g.opened)
		s.wantJobs("completed")
		s.fire(chart.OrderEventRelease{})
		s.wantJobs("completed completed")
		equal(t, "calls", sorted(calls.all()...), "charged:r1 charging:0")
		equal(t, "paid", s.machine().In(chart.OrderStatePaid), true)
		equal(t, "errors", len(s.reported.all()), 0)
	})
}
