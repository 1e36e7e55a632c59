package riverwork_test

import (
	"encoding/json"
	"testing"

	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/order"
)

// A storedJob is a job as a release left it in River's table.
type storedJob struct{ kind, args string }

func (j storedJob) Kind() string                 { return j.kind }
func (j storedJob) MarshalJSON() ([]byte, error) { return json.RawMessage(j.args), nil }

// Users have jobs like these waiting, so they never change.
var storedJobs = []storedJob{
	{"fsmkit.notice", `{"table":"fsm_order","namespace":"shop","id":"A-1","name":"noted","idempotency_key":"K1","timeout":60000000000,
		"trace":{"traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"},"event":"note","args":"{\"text\":\"hi\"}",
		"before":"{\"state\":\"cart\",\"version\":0,\"data\":{}}","after":"{\"state\":\"cart\",\"version\":1,\"data\":{\"notes\":1}}"}`},
	{"fsmkit.work", `{"table":"fsm_order","namespace":"shop","id":"A-1","name":"charging","idempotency_key":"K2","seq":1,"version":1,"attempts":3}`},
}

func TestStoredJobsStillRun(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		newShop(t, d).create(inCart(), checkout) // with no jobs attached
		s, noted := newShop(t, d), new(list[notice])
		visits := charges(s)
		s.OnMove(func(order.OrderMove) bool { return false }, "noted", collect(noted), riverwork.Options{})
		s.attach()
		for _, job := range storedJobs {
			must(s.client.Insert(t.Context(), job, nil))
		}
		s.work()
		s.wantJobs("completed completed")
		s.wantHistory("checkout charged")

		n, v := noted.only(t), visits.only(t)
		equal(t, "the notice", n, notice{
			Key: key, IdempotencyKey: "K1", Attempt: 1, Event: order.OrderEventNote{Text: "hi"},
			Before: must(order.NewOrder(order.OrderData{})), After: must(order.RestoreOrder(order.OrderStateCart, 1, order.OrderData{Notes: 1})),
		})
		equal(t, "the visit", v, visit{Key: key, IdempotencyKey: "K2", Attempt: 1, Version: 1, Machine: must(order.OrderMachine.Replay(inCart(), checkout))})
	})
}
