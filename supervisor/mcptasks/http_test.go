package mcptasks_test

import (
	"encoding/base64"
	"net/http"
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
