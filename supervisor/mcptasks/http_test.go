package mcptasks_test

import (
	"context"
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/fsmkit/fsmkit/supervisor/mcptasks"
)

func TestTheNameHeaderMustBeTheTasksID(t *testing.T) {
	setup{handler: takes(time.Hour)}.run(t, func(t *testing.T, c client) {
		id, other := c.start(), c.start()
		sdk := c
		sdk.handler = mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return c.server },
			&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true})

		for _, names := range [][]string{nil, {""}, {other}, {id, other}, {id, id}, {"=?base64?!?="}} {
			for _, method := range taskMethods {
				if r := c.with("Mcp-Name", names...).refused(method, about(id), mcp.CodeHeaderMismatch, "Mcp-Name"); r.status != http.StatusBadRequest {
					t.Errorf("%s with %q: status %d, want 400", method, names, r.status)
				}
				sdk.with("Mcp-Name", names...).refused(method, about(id), mcp.CodeHeaderMismatch, "Mcp-Name")
			}
		}
		encoded := "=?base64?" + base64.StdEncoding.EncodeToString([]byte(id)) + "?="
		has(t, c.with("Mcp-Name", encoded).get(id), `{"status": "working"}`)
		has(t, sdk.get(other), `{"status": "working"}`)
	})
}

func TestTheHandlerKeepsTheLimitOnABody(t *testing.T) {
	setup{handler: takes(time.Hour)}.run(t, func(t *testing.T, c client) {
		big := answering(c.start(), `{"a": "`+strings.Repeat("x", 2000)+`"}`)
		for limit, want := range map[int64]int{1000: http.StatusRequestEntityTooLarge, 3000: http.StatusOK, -1: http.StatusOK} {
			c.handler = mcptasks.NewHTTPHandler(c.server, &mcp.StreamableHTTPOptions{MaxRequestBodyBytes: limit})
			if got := c.post("tasks/update", big).Code; got != want {
				t.Errorf("with a limit of %d: status %d, want %d", limit, got, want)
			}
		}
	})
}

func TestTheHandlerNeedsNoOptions(t *testing.T) {
	setup{handler: takes(0)}.run(t, func(t *testing.T, c client) {
		c.handler = mcptasks.NewHTTPHandler(c.server, nil)
		if body := c.post("tools/call", work).Body.String(); !strings.Contains(body, `"resultType":"task"`) {
			t.Errorf("no task in %s", body)
		}
	})
}

func TestARequestFromAnotherOriginIsForbidden(t *testing.T) {
	calls := 0
	count := func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		calls++
		return text("done"), nil
	}
	setup{handler: count}.run(t, func(t *testing.T, c client) {
		id := c.with("Origin", "http://example.com").start() // The request's own host.
		for _, foreign := range []client{
			c.with("Origin", "https://other.example"),
			c.with("Origin", "http://example.com:8080"),
			c.with("Origin", "null"),
			c.with("Origin", "https://example.com").with("Sec-Fetch-Site", "cross-site"),
			c.with("Origin", "https://other.example").with("Mcp-Name", "wrong"),
		} {
			for method, params := range map[string]object{"tools/call": work, "tasks/get": about(id), "server/discover": nil} {
				if got := foreign.post(method, params).Code; got != http.StatusForbidden {
					t.Errorf("%s with %v: status %d, want 403", method, foreign.header, got)
				}
			}
		}
		if calls != 1 {
			t.Errorf("the tool ran %d times, want once", calls)
		}

		get, recorder := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
		get.Header.Set("Origin", "https://other.example")
		if c.handler.ServeHTTP(recorder, get); recorder.Code != http.StatusForbidden {
			t.Errorf("GET: status %d, want 403", recorder.Code)
		}
	})
}

func TestListeningToTasksNeedsTheExtension(t *testing.T) {
	listen := func(ids ...string) object { return object{"notifications": object{"taskIds": ids}} }
	setup{handler: takes(time.Hour)}.run(t, func(t *testing.T, c client) {
		id := c.start()
		r := c.undeclared().refused("subscriptions/listen", listen(id), undeclared, mcptasks.Extension)
		equal(t, r.Error.Data, `{"requiredCapabilities": {"extensions": {"io.modelcontextprotocol/tasks": {}}}}`)
		if r.status != http.StatusBadRequest {
			t.Errorf("status %d, want 400", r.status)
		}

		for name, reply := range map[string]*httptest.ResponseRecorder{
			"declared": c.post("subscriptions/listen", listen(id)),
			"no ids":   c.undeclared().post("subscriptions/listen", listen()),
		} {
			if body := reply.Body.String(); !strings.Contains(body, "subscriptions/acknowledged") || strings.Contains(body, id) {
				t.Errorf("%s: want an acknowledgement that promises no task, got %d %s", name, reply.Code, body)
			}
		}
	})
}
