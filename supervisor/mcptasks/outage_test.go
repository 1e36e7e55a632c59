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
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor"
)

var errDriver = errors.New("failed to connect to user=app")

// A flaky store fails one event until a time.
type flaky struct {
	supervisor.Store
	event string
	until time.Time
}

func (f flaky) FireIf(ctx context.Context, key store.Key, e generated.TaskEvent, check func(generated.TaskMove) error) (store.Entry[generated.Task, generated.TaskState], error) {
	if e.EventName() == f.event && time.Now().Before(f.until) {
		return store.Entry[generated.Task, generated.TaskState]{}, errDriver
	}
	return f.Store.FireIf(ctx, key, e, check)
}

func TestARequestForInputRidesOutAFailureOfTheStore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tasks := flaky{newStore(t), "ask", time.Now().Add(time.Second)}
		c := setup{handler: asks(questions("a")), supervisor: supervisor.Options{Store: tasks}}.start(t)
		id := c.start()
		pass(5 * time.Second)
		wantOpen(t, c.get(id), "a")
		c.update(id, `{"a": `+accept+`}`)
		has(t, c.get(id), `{"status": "completed"}`)
	})
}

func TestTheTextOfAStoresFailureGoesOnlyToOnError(t *testing.T) {
	// typed is a tool whose error the SDK turns into a result.
	typed := func(work func(context.Context, *mcp.CallToolRequest) error) setup {
		return setup{before: func(server *mcp.Server) {
			mcp.AddTool(server, &mcp.Tool{Name: "work"}, func(ctx context.Context, req *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
				return nil, nil, work(ctx, req)
			})
		}}
	}
	// What a tool gets if it calls the supervisor itself.
	failure := fmt.Errorf("%w: %w", supervisor.ErrBackend, errDriver)
	for event, s := range map[string]setup{
		"await_reply": {handler: takes(0)},
		"ask":         {handler: asks(questions("a"))},
		"report": typed(func(ctx context.Context, req *mcp.CallToolRequest) error {
			return req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{Progress: 1, Total: 2})
		}),
		"none, from a typed tool":   typed(func(context.Context, *mcp.CallToolRequest) error { return failure }),
		"none, in a JSON-RPC error": {handler: returns(nil, errors.Join(&jsonrpc.Error{Code: 1}, failure))},
	} {
		synctest.Test(t, func(t *testing.T) {
			reported := make(chan error, 10)
			s.supervisor.Store = flaky{newStore(t), event, time.Now().Add(time.Hour)}
			s.supervisor.OnError = func(_ context.Context, err error) { reported <- err }
			c := s.start(t)
			id := c.start()
			pass(time.Minute)
			task := c.get(id)
			wantFailure(t, task, "failed", "the store failed")
			if shown := string(encode(t, task)); strings.Contains(shown, "user=app") {
				t.Errorf("%s: the client reads %s", event, shown)
			}
			if len(reported) != 1 || !errors.Is(<-reported, errDriver) {
				t.Errorf("%s: OnError was not told once", event)
			}
		})
	}
}
