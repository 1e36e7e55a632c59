package mcptasks_test

import (
	"context"
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/fsmkit/fsmkit/supervisor"
	"github.com/fsmkit/fsmkit/supervisor/mcptasks"
)

var unknownID = strings.Repeat("0", 32)

// wantHidden checks that no method tells the task from one that never was.
func wantHidden(t *testing.T, c client, id string) {
	t.Helper()
	const responses = `{"a": ` + accept + `}`
	for _, method := range taskMethods {
		unknown := c.refused(method, answering(unknownID, responses), jsonrpc.CodeInvalidParams, "no such task")
		got := c.send(method, answering(id, responses))
		equal(t, got, string(encode(t, unknown)))
		if got.status != unknown.status {
			t.Errorf("%s: status %d, and %d for an unknown task", method, got.status, unknown.status)
		}
	}
}

func TestACallerCanNeitherSeeNorTouchAnothersTasks(t *testing.T) {
	setup{handler: asks(questions("a"))}.run(t, func(t *testing.T, anonymous client) {
		callers := map[string]client{"mcp.anonymous": anonymous}
		for _, user := range []string{"ann", "Ann", "ann ", "ann:x", "anonymous", "mcp.anonymous", "default"} {
			callers["mcp.user:"+user] = anonymous.as(user)
		}
		for namespace, owner := range callers {
			id := owner.start()
			hide := func() {
				before := encode(t, owner.get(id))
				for name, other := range callers {
					if name != namespace {
						wantHidden(t, other, id)
						wantHidden(t, other, supervisor.Task{ID: id, Namespace: namespace}.Handle())
					}
				}
				equal(t, owner.get(id), string(before))
			}
			hide()
			wantOpen(t, owner.get(id), "a")
			owner.update(id, `{"a": `+accept+`}`)
			has(t, owner.get(id), `{"status": "completed"}`)
			hide()
		}
	})
}

func TestNoCallerReachesTheProgramsOwnTasks(t *testing.T) {
	setup{}.run(t, func(t *testing.T, c client) {
		own, err := c.sup.Go(t.Context(), supervisor.Request{Action: "backup"},
			func(context.Context, *supervisor.Run) (json.RawMessage, error) { return nil, nil })
		if err != nil {
			t.Fatal(err)
		}
		for _, caller := range []client{c, c.as("default")} {
			wantHidden(t, caller, own.ID)
			wantHidden(t, caller, own.Handle())
		}
	})
}

func TestAMalformedIDIsUnknown(t *testing.T) {
	setup{handler: takes(0)}.run(t, func(t *testing.T, c client) {
		for _, id := range []string{"", "7", c.start() + "0", "task.v1::", "' OR 1=1 --", strings.Repeat("f", 10_000)} {
			wantHidden(t, c, id)
		}
	})
}

func TestAnIDIsSafeInAHeaderWhoeverTheCallerIs(t *testing.T) {
	setup{handler: takes(0)}.run(t, func(t *testing.T, c client) {
		c = c.as("Zoë\r\nX-Admin: yes")
		id := c.start()
		if !regexp.MustCompile(`^[0-9a-f]{32}$`).MatchString(id) {
			t.Errorf("the id is %q", id)
		}
		has(t, c.get(id), `{"status": "completed"}`)
	})
}

func TestACallerWhoCannotBeNamedIsRefused(t *testing.T) {
	setup{handler: takes(0)}.run(t, func(_ *testing.T, c client) {
		id := c.start()
		c.as("").refused("tools/call", work, jsonrpc.CodeInternalError, "UserID")
		for _, method := range taskMethods {
			c.as("").refused(method, about(id), jsonrpc.CodeInternalError, "UserID")
		}
		c.as(strings.Repeat("x", 600)).refused("tools/call", work, jsonrpc.CodeInvalidParams, "namespace")
	})
}

func TestNamespaceChoosesWhoSharesTasks(t *testing.T) {
	byTeam := func(_ context.Context, req mcp.Request) (string, error) {
		if _, team, found := strings.Cut(req.GetExtra().TokenInfo.UserID, "@"); found {
			return team, nil
		}
		return "red", &jsonrpc.Error{Code: 403, Message: "in no team"}
	}
	setup{handler: takes(time.Hour), options: mcptasks.Options{Namespace: byTeam}}.run(t, func(t *testing.T, c client) {
		id := c.as("ann@red").start()
		wantHidden(t, c.as("ann@blue"), id)
		c.as("eve").refused("tools/call", work, 403, "in no team")
		c.as("eve").refused("tasks/cancel", about(id), 403, "in no team")
		has(t, c.as("bob@red").get(id), `{"status": "working"}`)
	})
}

func TestAToolKnowsItsCallerAfterTheRequestHasEnded(t *testing.T) {
	handler := func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		time.Sleep(time.Minute)
		return &mcp.CallToolResult{StructuredContent: req.Extra.TokenInfo.UserID}, nil
	}
	setup{handler: handler}.run(t, func(t *testing.T, c client) {
		id := c.as("ann").start()
		pass(time.Minute)
		equal(t, structuredContent(c.as("ann").get(id)), `"ann"`)
	})
}

func TestMiddlewareRunsOutsideTheTaskOnlyIfAddedLater(t *testing.T) {
	forbid := func(s *mcp.Server) {
		s.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
			return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
				if method == "tools/call" || method == "tasks/cancel" {
					return nil, &jsonrpc.Error{Code: 403, Message: "forbidden"}
				}
				return next(ctx, method, req)
			}
		})
	}
	setup{handler: takes(0), after: forbid}.run(t, func(_ *testing.T, c client) {
		c.refused("tools/call", work, 403, "forbidden")
	})
	setup{handler: takes(0), before: forbid}.run(t, func(t *testing.T, c client) {
		id := c.start()
		has(t, c.get(id), `{"status": "failed", "error": {"code": 403, "message": "forbidden"}}`)
		c.refused("tasks/cancel", about(id), 403, "forbidden")
	})
}
