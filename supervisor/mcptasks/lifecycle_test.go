package mcptasks_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/fsmkit/fsmkit/supervisor"
	"github.com/fsmkit/fsmkit/supervisor/mcptasks"
)

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func TestATaskOutlivesItsRequestAndCompletes(t *testing.T) {
	setup{handler: takes(time.Minute)}.run(t, func(t *testing.T, c client) {
		created := c.ok("tools/call", work)
		id := created["taskId"].(string)
		common := fmt.Sprintf(`"taskId": %q, "createdAt": "2000-01-01T00:00:00.000Z"`, id)
		working := common + `, "status": "working", "lastUpdatedAt": "2000-01-01T00:00:00.000Z", "ttlMs": 300000, "pollIntervalMs": 1000`
		equal(t, created, `{"resultType": "task", `+working+`}`)
		equal(t, c.get(id), `{"resultType": "complete", `+working+`}`)

		pass(time.Minute)
		for range 2 {
			equal(t, c.get(id), `{"resultType": "complete", `+common+`, "status": "completed",
				"lastUpdatedAt": "2000-01-01T00:01:00.000Z", "ttlMs": 360000, "result": `+done+`}`)
		}
	})
}

// A task must end with just what the call would have returned without one.
func TestATaskEndsAsTheDirectCallDoes(t *testing.T) {
	quota := &jsonrpc.Error{Code: 429, Message: "over quota", Data: []byte(`{"retry":7}`)}
	typed := func(h mcp.ToolHandlerFor[struct{}, []int]) setup {
		return setup{before: func(s *mcp.Server) { mcp.AddTool(s, &mcp.Tool{Name: "work"}, h) }}
	}
	tests := map[string]struct {
		setup  setup
		status string
	}{
		"a result":                 {setup{handler: returns(text("<done> & \u2028"), nil)}, "completed"},
		"no result":                {setup{handler: returns(nil, nil)}, "completed"},
		"a result with isError":    {setup{handler: returns(&mcp.CallToolResult{IsError: true}, nil)}, "completed"},
		"a JSON-RPC error":         {setup{handler: returns(nil, quota)}, "failed"},
		"a wrapped JSON-RPC error": {setup{handler: returns(nil, fmt.Errorf("billing: %w", quota))}, "failed"},
		"a tool that is missing":   {setup{}, "failed"},
		"a typed tool's output": {typed(func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, []int, error) {
			return nil, []int{1, 2}, nil
		}), "completed"},
		"a typed tool's error": {typed(func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, []int, error) {
			return nil, nil, errors.New("no disk")
		}), "completed"},
		"arguments that do not fit": {setup{before: func(s *mcp.Server) {
			mcp.AddTool(s, &mcp.Tool{Name: "work"}, func(context.Context, *mcp.CallToolRequest, struct{ Needed int }) (*mcp.CallToolResult, any, error) {
				panic("the SDK checks arguments first")
			})
		}}, "completed"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			test.setup.run(t, func(t *testing.T, c client) {
				// The task goes first, because the SDK writes on a result that it sends.
				task := c.get(c.start())
				direct := c.undeclared().send("tools/call", work)
				has(t, task, string(encode(t, object{"status": test.status, "result": direct.Result, "error": direct.Error})))
			})
		})
	}
}

type foreignTask struct {
	mcp.ResultBase
	ResultType string `json:"resultType"`
}

func TestAToolThatBreaksFailsItsTask(t *testing.T) {
	tests := map[string]struct {
		setup         setup
		kind, message string
	}{
		"a plain error": {setup{handler: returns(nil, errors.New("no disk"))}, "failed", "no disk"},
		"a panic": {setup{
			handler:    func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) { panic("secret") },
			supervisor: supervisor.Options{OnError: func(context.Context, error) {}},
		}, "panicked", "the tool panicked"},
		"a result that is not JSON": {
			setup{handler: returns(&mcp.CallToolResult{StructuredContent: math.NaN()}, nil)}, "failed", "encoding the tool's result",
		},
		"an error whose data is not JSON": {
			setup{handler: returns(nil, &jsonrpc.Error{Code: 1, Message: "odd", Data: []byte("{")})}, "failed", `encoding the tool's error "odd"`,
		},
		"a refusal by Admit": {setup{
			handler:    takes(0),
			supervisor: supervisor.Options{Admit: func(_ context.Context, task supervisor.Task) error { return errors.New("no " + task.Action) }},
		}, "denied", "no work"},
		"another task for a result": {setup{handler: takes(0), before: func(s *mcp.Server) {
			s.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
				return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
					if method == "tools/call" {
						return &foreignTask{ResultType: "task"}, nil
					}
					return next(ctx, method, req)
				}
			})
		}}, "failed", "a task's result must be a tool's"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			test.setup.run(t, func(t *testing.T, c client) {
				task := c.get(c.start())
				wantFailure(t, task, test.kind, test.message)
				if strings.Contains(string(encode(t, task)), "secret") {
					t.Errorf("the client sees the panic's value in %s", encode(t, task))
				}
			})
		})
	}
}

func wantFailure(t *testing.T, task object, kind, message string) {
	t.Helper()
	has(t, task, `{"status": "failed", "result": null, "inputRequests": null}`)
	failure, _ := task["error"].(object)
	has(t, failure, fmt.Sprintf(`{"code": -32603, "data": {"kind": %q}}`, kind))
	if got, _ := failure["message"].(string); !strings.Contains(got, message) || task["statusMessage"] != got {
		t.Errorf("want %q in both messages of %s", message, encode(t, task))
	}
}

func TestCancelStopsATask(t *testing.T) {
	for name, s := range map[string]setup{
		"that works":           {handler: takes(time.Hour)},
		"that waits for input": {handler: asks(questions("a"))},
		"that waits to retry":  {handler: returns(&mcp.CallToolResult{RequestState: "later"}, nil)},
		"whose typed tool turns the context's error into a result": {before: func(s *mcp.Server) {
			mcp.AddTool(s, &mcp.Tool{Name: "work"}, func(ctx context.Context, _ *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
				<-ctx.Done()
				return nil, nil, ctx.Err()
			})
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s.run(t, func(t *testing.T, c client) {
				id := c.start()
				c.cancel(id)
				has(t, c.get(id), `{"status": "cancelled", "result": null, "error": null, "inputRequests": null}`)
			})
		})
	}
}

func TestATaskThatIgnoresACancelWorksUntilTheGracePeriodEnds(t *testing.T) {
	deaf := func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		time.Sleep(time.Minute)
		return text("done"), nil
	}
	setup{handler: deaf, supervisor: supervisor.Options{Grace: time.Second}}.run(t, func(t *testing.T, c client) {
		id := c.start()
		c.cancel(id)
		has(t, c.get(id), `{"status": "working"}`)
		pass(time.Minute)
		has(t, c.get(id), `{"status": "cancelled", "result": null}`)
	})
}

func TestATaskThatIsNotCancellableSaysSoAndCompletes(t *testing.T) {
	setup{handler: takes(time.Minute), tool: mcptasks.Tool{NotCancellable: true}}.run(t, func(t *testing.T, c client) {
		id := c.start()
		c.cancel(id)
		has(t, c.get(id), `{"status": "working", "statusMessage": "cancelling will not stop this task"}`)
		pass(time.Minute)
		has(t, c.get(id), `{"status": "completed"}`)
	})
}

func TestAFinishedTaskAcknowledgesUpdateAndCancelAndStaysAsItWas(t *testing.T) {
	for _, handler := range []mcp.ToolHandler{takes(0), returns(nil, errors.New("no disk"))} {
		setup{handler: handler}.run(t, func(t *testing.T, c client) {
			id := c.start()
			before := encode(t, c.get(id))
			pass(time.Second)
			c.update(id, `{"a": `+accept+`}`)
			c.cancel(id)
			equal(t, c.get(id), string(before))
		})
	}
}

func TestAToolsNotificationsGoToItsTask(t *testing.T) {
	reports := []struct {
		progress, total float64
		want            int
	}{{1, 4, 250}, {7, 0, 250}, {-1, 4, 250}, {5, 4, 1000}}
	reporter := func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		token := req.Params.GetProgressToken()
		if token == nil {
			return nil, errors.New("no progress token")
		}
		for i, r := range reports {
			time.Sleep(time.Second)
			err := req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: token, Progress: r.progress, Total: r.total, Message: fmt.Sprint("step ", i),
			})
			if err != nil {
				return nil, err
			}
		}
		time.Sleep(time.Second)
		return text("done"), req.Session.Log(ctx, &mcp.LoggingMessageParams{Level: "error", Data: "late"}) //nolint:staticcheck // Tools still do.
	}
	setup{handler: reporter}.run(t, func(t *testing.T, c client) {
		call := c.params(work)
		call["_meta"].(object)[mcp.MetaKeyLogLevel] = "debug" //nolint:staticcheck // Clients still do.
		id := c.ok("tools/call", call)["taskId"].(string)
		for i, r := range reports {
			pass(time.Second)
			has(t, c.get(id), fmt.Sprintf(`{"status": "working", "statusMessage": "step %d"}`, i))
			if task, err := c.sup.In("mcp.anonymous").Get(t.Context(), id); err != nil || task.Progress != r.want {
				t.Errorf("after %v of %v: progress %d, error %v; want %d", r.progress, r.total, task.Progress, err, r.want)
			}
		}
		pass(time.Second)
		has(t, c.get(id), `{"status": "completed"}`)
	})
}

func TestAToolHasARunOnlyInATask(t *testing.T) {
	handler := func(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if run, inTask := mcptasks.RunFromContext(ctx); inTask {
			return nil, run.Launched("job 7")
		}
		return text("done"), nil
	}
	setup{handler: handler}.run(t, func(t *testing.T, c client) {
		equal(t, c.undeclared().ok("tools/call", work), done)
		if token, err := c.sup.In("mcp.anonymous").WaitLaunch(t.Context(), c.start()); token != "job 7" {
			t.Errorf("token %q, error %v", token, err)
		}
	})
}
