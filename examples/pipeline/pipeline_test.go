package main

import (
	"context"
	"fmt"
	"net/http"
	"testing"
	"time"
)

func TestRunsEndAsTheirStepsDo(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		f, ctx := &fleet{t: t, database: d}, t.Context()
		f.start()
		tenant := f.tenant("acme")
		start := func(id, body string) {
			send(ctx, tenant, http.MethodPut, "/runs/"+id, body, nil)
			send(ctx, tenant, http.MethodPost, "/runs/"+id+"/approve", "", nil)
		}
		want := func(id, want string) {
			t.Helper()
			await(t, func() string {
				var s status
				send(ctx, tenant, http.MethodGet, "/runs/"+id, "", &s)
				if got := fmt.Sprint(s.Run.State(), " ", s.Steps); got != want {
					return fmt.Sprintf("run %s is %s, want %s", id, got, want)
				}
				return ""
			})
		}
		for range testSlots + 2 {
			background(t, time.Hour, func(ctx context.Context) { worker{tenant, silent}.work(ctx) })
		}
		start("late", `{"steps": ["1ms"], "approve_by": "2020-01-01T00:00:00Z"}`)
		want("late", "expired map[]")
		start("good", `{"steps": ["1ms", "1ms"]}`)
		want("good", "succeeded map[succeeded:2]")
		start("bad", `{"steps": ["1h", "make"]}`)
		want("bad", "failed map[failed:1 cancelled:1]")

		start("long", `{"steps": ["1h", "1h", "1h", "1h"]}`)
		want("long", "running map[queued:1 taken:3 running:3]")
		if status := send(ctx, tenant, http.MethodPost, "/take", "", nil); status != http.StatusTooManyRequests && status != http.StatusNotFound {
			t.Errorf("a worker beyond the tenant's slots got the status %d", status)
		}
		send(ctx, tenant, http.MethodPost, "/runs/long/cancel", "", nil)
		want("long", "cancelled map[cancelled:4]")
		if status := send(ctx, tenant, http.MethodPut, "/runs/empty", `{}`, nil); status != http.StatusBadRequest {
			t.Errorf("a run with no steps got the status %d", status)
		}
	})
}
