package mcptasks_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const olderVersion = "2025-11-25"

// connectOlder returns the SDK's own client, which accepts whatever it is asked.
func connectOlder(t *testing.T, handler http.Handler) *mcp.ClientSession {
	t.Helper()
	site := httptest.NewServer(handler)
	t.Cleanup(site.Close)
	client := mcp.NewClient(&mcp.Implementation{Name: "old", Version: "1"}, &mcp.ClientOptions{
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "accept"}, nil
		},
	})
	session, err := client.Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: site.URL}, &mcp.ClientSessionOptions{ProtocolVersion: olderVersion})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func TestAnOlderClientIsAskedForInput(t *testing.T) {
	c := setup{handler: asks(questions("a"))}.start(t)
	result, err := connectOlder(t, c.handler).CallTool(t.Context(), &mcp.CallToolParams{Name: "work"})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, result.StructuredContent, `{"state": "asked", "responses": {"a": `+accept+`}}`)
}

type requestNumber struct{}

func TestAnOlderClientsCallHasItsOwnRequestsValuesOnAnyReplica(t *testing.T) {
	numbered := func(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{StructuredContent: object{"n": ctx.Value(requestNumber{})}}, nil
	}
	replicas := []client{setup{handler: numbered}.start(t), setup{handler: numbered}.start(t)}
	var posts atomic.Int64
	session := connectOlder(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var n int64
		if r.Method == http.MethodPost {
			n = posts.Add(1)
		}
		replicas[n%2].handler.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), requestNumber{}, n)))
	}))
	for range 2 {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "work"})
		if err != nil {
			t.Fatal(err)
		}
		equal(t, result.StructuredContent, string(encode(t, object{"n": posts.Load()})))
	}
}

// initialize returns c as an older client, with the session that it is given.
func (c client) initialize(name string) client {
	c.version = olderVersion
	reply := c.post("initialize", object{"_meta": nil, "protocolVersion": olderVersion, "clientInfo": object{"name": name, "version": "1"}, "capabilities": object{}})
	if reply.Code != http.StatusOK {
		c.t.Fatalf("status %d: %s", reply.Code, reply.Body)
	}
	return c.with("Mcp-Session-Id", reply.Header().Get("Mcp-Session-Id"))
}

func (c client) closeSessions() {
	for session := range c.server.Sessions() {
		_ = session.Close()
	}
}

func TestACallThatIsNoTaskEndsWhenItsClientDisconnects(t *testing.T) {
	for name, choose := range map[string]func(client) client{
		"today's protocol": client.undeclared,
		"in a session":     func(c client) client { return c.initialize("old") },
		"without one":      func(c client) client { return c.initialize("old").with("Mcp-Session-Id", "another replica's") },
	} {
		t.Run(name, func(t *testing.T) {
			var took time.Duration
			timed := func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				start := time.Now()
				defer func() { took = time.Since(start) }()
				return takes(time.Hour)(ctx, req)
			}
			setup{handler: timed}.run(t, func(t *testing.T, c client) {
				defer c.closeSessions()
				c = choose(c)
				handler := c.handler
				c.handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					ctx, cancel := context.WithTimeout(r.Context(), time.Second)
					defer cancel()
					handler.ServeHTTP(w, r.WithContext(ctx))
				})
				params := work
				if c.version == olderVersion {
					params = object{"name": "work", "_meta": nil}
				}
				c.post("tools/call", params)
				if took != time.Second {
					t.Errorf("the tool ran for %v, and its client stayed for a second", took)
				}
			})
		})
	}
}

func TestSessionsAreBounded(t *testing.T) {
	setup{handler: takes(0)}.run(t, func(t *testing.T, c client) {
		defer c.closeSessions()
		if id := c.initialize(strings.Repeat("x", 64<<10)).header.Get("Mcp-Session-Id"); id != "" {
			t.Errorf("a large request opened the session %s", id)
		}
		first := c.initialize("first").header.Get("Mcp-Session-Id")
		for range 1000 {
			c.initialize("later")
		}
		open := slices.Collect(c.server.Sessions())
		if len(open) != 1000 || open[0].ID() == first {
			t.Errorf("%d sessions are open, from %s on; the first was %s", len(open), open[0].ID(), first)
		}
	})
}
