package mcptasks_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor"
	"github.com/fsmkit/fsmkit/supervisor/mcptasks"
)

// promisedUntil is createdAt + ttlMs.
func promisedUntil(t *testing.T, task object) time.Time {
	t.Helper()
	created, err := time.Parse(time.RFC3339, task["createdAt"].(string))
	if err != nil {
		t.Fatal(err)
	}
	return created.Add(time.Duration(task["ttlMs"].(float64)) * time.Millisecond)
}

func TestATaskStaysUntilEveryTTLThatItReportedHasPassed(t *testing.T) {
	for _, duration := range []time.Duration{0, 90 * time.Second, 10 * time.Minute, time.Hour} {
		tool := mcptasks.Tool{Retention: 2 * time.Minute, TTL: 15 * time.Minute}
		setup{handler: takes(duration), tool: tool}.run(t, func(t *testing.T, c client) {
			began := time.Now()
			task := c.ok("tools/call", work)
			id, promise := task["taskId"].(string), promisedUntil(t, task)
			for task["status"] == "working" {
				pass(time.Minute)
				task = c.get(id)
				if next := promisedUntil(t, task); next.Before(promise) || !next.After(time.Now()) {
					t.Fatalf("at %s the promise went from %s to %s", time.Since(began), promise.Sub(began), next.Sub(began))
				}
				promise = promisedUntil(t, task)
			}
			if want := min(duration, tool.TTL) + tool.Retention; promise.Sub(began) != want {
				t.Errorf("work of %s is promised for %s, want %s", duration, promise.Sub(began), want)
			}
			pass(time.Until(promise) - time.Millisecond)
			c.get(id)
			pass(time.Millisecond)
			wantHidden(t, c, id)
		})
	}
}

func TestATaskThatIsKeptForEverHasANullTTL(t *testing.T) {
	setup{handler: takes(0), tool: mcptasks.Tool{Retention: supervisor.Forever}}.run(t, func(t *testing.T, c client) {
		id := c.start()
		pass(1000 * time.Hour)
		if ttl, present := c.get(id)["ttlMs"]; !present || ttl != nil {
			t.Errorf("ttlMs is %v, present %t", ttl, present)
		}
	})
}

func TestATaskThatNobodyAnswersExpires(t *testing.T) {
	setup{handler: asks(questions("a")), tool: mcptasks.Tool{TTL: time.Minute}}.run(t, func(t *testing.T, c client) {
		id := c.start()
		pass(time.Minute)
		c.update(id, `{"a": `+accept+`}`)
		wantFailure(t, c.get(id), "expired", "time to live")
	})
}

func TestAFullServerRefusesAndDoesNotEvict(t *testing.T) {
	options := supervisor.Options{Capacity: 3, NamespaceCapacity: 2}
	setup{handler: takes(0), supervisor: options}.run(t, func(t *testing.T, c client) {
		ann, bob := c.as("ann"), c.as("bob")
		oldest := ann.start()
		ann.start()
		r := ann.refused("tools/call", work, jsonrpc.CodeInternalError, "no room")
		equal(t, r.Error.Data, `{"kind": "full"}`)
		bob.start()
		bob.refused("tools/call", work, jsonrpc.CodeInternalError, "no room")
		has(t, ann.get(oldest), `{"status": "completed"}`)

		pass(5 * time.Minute)
		ann.start()
	})
}

func TestArgumentsAndAnswersPastTheLimitAreRefusedAndChangeNothing(t *testing.T) {
	long := strings.Repeat("x", 200)
	setup{handler: asks(questions("a")), supervisor: supervisor.Options{MaxPayload: 200, Capacity: 1}}.run(t, func(t *testing.T, c client) {
		c.refused("tools/call", object{"name": "work", "arguments": object{"x": long}}, jsonrpc.CodeInvalidParams, "the limit is 200")
		id := c.start() // The one place is still free.
		c.refused("tasks/update", answering(id, `{"a": {"action": "accept", "content": {"x": "`+long+`"}}}`),
			jsonrpc.CodeInvalidParams, "the limit is 200")
		wantOpen(t, c.get(id), "a")
	})
}

func TestAToolThatGoesPastALimitFailsItsTask(t *testing.T) {
	var many []string
	for i := range 65 {
		many = append(many, fmt.Sprint(i))
	}
	for message, s := range map[string]setup{
		"the limit is 100": {handler: returns(text(strings.Repeat("x", 100)), nil), supervisor: supervisor.Options{MaxResult: 100}},
		"65 questions":     {handler: asks(questions(many...))},
		"129 bytes":        {handler: asks(questions(strings.Repeat("k", 129)))},
	} {
		s.run(t, func(t *testing.T, c client) { wantFailure(t, c.get(c.start()), "failed", message) })
	}
}

func TestAServerThatIsShuttingDownRefusesOnlyNewTasks(t *testing.T) {
	setup{handler: takes(0)}.run(t, func(t *testing.T, c client) {
		id := c.start()
		if err := c.sup.Shutdown(t.Context()); err != nil {
			t.Fatal(err)
		}
		r := c.refused("tools/call", work, jsonrpc.CodeInternalError, "shutting down")
		equal(t, r.Error.Data, `{"kind": "closed"}`)
		has(t, c.get(id), `{"status": "completed"}`)
	})
}

func newStore(t *testing.T) supervisor.Store {
	shared := store.NewMemory(generated.TaskMachine, store.MemoryOptions{})
	t.Cleanup(func() { _ = shared.Close() })
	return shared
}

// A client that took it for an unknown task would stop polling.
func TestAFailureOfTheStoreIsNotAnUnknownTask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var reported []error
		broken := newStore(t)
		c := setup{
			handler:    takes(0),
			supervisor: supervisor.Options{Store: broken},
			options:    mcptasks.Options{OnError: func(_ context.Context, err error) { reported = append(reported, err) }},
		}.start(t)
		id := c.start()
		if err := broken.Close(); err != nil {
			t.Fatal(err)
		}
		const want = `{"code": -32603, "message": "the task store failed; try again later", "data": {"kind": "backend"}}`
		equal(t, c.send("tools/call", work).Error, want)
		for _, method := range taskMethods {
			equal(t, c.send(method, about(id)).Error, want)
		}
		if len(reported) != 4 || !errors.Is(reported[0], supervisor.ErrBackend) {
			t.Errorf("reported %v, want four failures of the store", reported)
		}
	})
}

func TestAnyReplicaServesATask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		replica := setup{handler: asks(questions("a")), supervisor: supervisor.Options{Store: newStore(t)}}
		first, second := replica.start(t).as("ann"), replica.start(t).as("ann")
		answered, cancelled := first.start(), first.start()
		second.update(answered, `{"a": `+accept+`}`)
		second.cancel(cancelled)
		has(t, second.get(answered), `{"status": "completed"}`)
		has(t, second.get(cancelled), `{"status": "cancelled"}`)
	})
}
