package mcptasks_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/fsmkit/fsmkit/supervisor"
	"github.com/fsmkit/fsmkit/supervisor/mcptasks"
)

const undeclared = mcp.CodeMissingRequiredClientCapabilities

func TestDiscoverAddsTheExtensionToTheServersOwnCapabilities(t *testing.T) {
	setup{handler: takes(0)}.run(t, func(t *testing.T, c client) {
		equal(t, c.undeclared().ok("server/discover", nil)["capabilities"],
			`{"logging": {}, "tools": {"listChanged": true}, "extensions": {"io.modelcontextprotocol/tasks": {}}}`)
	})
}

func TestARequestThatDoesNotDeclareTheExtensionHasNoTasks(t *testing.T) {
	for name, change := range map[string]func(*client){
		"no extensions":     func(c *client) { c.extensions = nil },
		"another extension": func(c *client) { c.extensions = object{"example.com/other": object{}} },
		"a null for it":     func(c *client) { c.extensions = object{mcptasks.Extension: nil} },
		"an older protocol": func(c *client) { c.version = "2025-11-25" },
	} {
		t.Run(name, func(t *testing.T) {
			setup{handler: takes(time.Minute)}.run(t, func(t *testing.T, c client) {
				id := c.start()
				other := c
				change(&other)
				for _, method := range taskMethods {
					r := other.refused(method, about(id), undeclared, mcptasks.Extension)
					equal(t, r.Error.Data, `{"requiredCapabilities": {"extensions": {"io.modelcontextprotocol/tasks": {}}}}`)
				}
				has(t, c.get(id), `{"status": "working"}`)
				has(t, other.ok("tools/call", work), `{"taskId": null, "content": [{"type": "text", "text": "done"}]}`)
			})
		})
	}
}

func TestARequiredToolIsNotRunForAClientWithoutTasks(t *testing.T) {
	never := func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		t.Error("the tool ran")
		return nil, nil
	}
	setup{handler: never, tool: mcptasks.Tool{Required: true}}.run(t, func(t *testing.T, c client) {
		if r := c.undeclared().refused("tools/call", work, undeclared, ""); r.status != http.StatusBadRequest {
			t.Errorf("status %d, want 400", r.status)
		}
	})
}

func TestOtherToolsAreLeftAlone(t *testing.T) {
	add := func(s *mcp.Server) {
		s.AddTool(&mcp.Tool{Name: "quick", InputSchema: object{"type": "object"}}, takes(0))
	}
	setup{after: add}.run(t, func(t *testing.T, c client) {
		equal(t, c.ok("tools/call", object{"name": "quick", "task": object{"ttl": 1000}}), done)
		c.refused("tools/call", object{"name": "unknown"}, jsonrpc.CodeInvalidParams, "unknown tool")
	})
}

func TestTheOlderTaskMethodsAreNotFound(t *testing.T) {
	setup{handler: takes(0)}.run(t, func(_ *testing.T, c client) {
		c.refused("tasks/result", about(c.start()), jsonrpc.CodeMethodNotFound, "")
		c.refused("tasks/list", nil, jsonrpc.CodeMethodNotFound, "")
	})
}

// A session has no headers, and remembers what its first request declared.
func TestInASessionEachRequestDeclaresForItself(t *testing.T) {
	setup{handler: takes(0)}.run(t, func(t *testing.T, c client) {
		send := openSession(t, c.server)
		id := send("tools/call", c.params(work)).Result["taskId"].(string)
		has(t, send("tasks/get", c.params(about(id))).Result, `{"status": "completed", "result": `+done+`}`)
		for _, params := range []object{c.undeclared().params(about(id)), about(id), nil} {
			if r := send("tasks/get", params); r.Error == nil || r.Error.Code != undeclared {
				t.Errorf("with %v: got %s, want error %d", params, encode(t, r), undeclared)
			}
		}
	})
}

func TestAnOlderSessionIsNeitherOfferedTasksNorGivenOne(t *testing.T) {
	setup{handler: takes(0)}.run(t, func(t *testing.T, c client) {
		send := openSession(t, c.server)
		initialized := send("initialize", object{
			"protocolVersion": "2025-11-25",
			"clientInfo":      object{"name": "old", "version": "1"},
			"capabilities":    object{"extensions": c.extensions},
		})
		has(t, initialized.Result["capabilities"].(object), `{"extensions": null}`)
		equal(t, send("tools/call", work).Result, `{"content": [{"type": "text", "text": "done"}]}`)
	})
}

func openSession(t *testing.T, server *mcp.Server) func(method string, params object) reply {
	t.Helper()
	near, far := mcp.NewInMemoryTransports()
	session, serverErr := server.Connect(t.Context(), far, nil)
	conn, clientErr := near.Connect(t.Context())
	if err := errors.Join(serverErr, clientErr); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = conn.Close(), session.Close() })
	return func(method string, params object) reply {
		t.Helper()
		id, _ := jsonrpc.MakeID("1")
		if err := conn.Write(t.Context(), &jsonrpc.Request{ID: id, Method: method, Params: encode(t, params)}); err != nil {
			t.Fatal(err)
		}
		message, err := conn.Read(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		synctest.Wait()
		encoded, err := jsonrpc.EncodeMessage(message)
		if err != nil {
			t.Fatal(err)
		}
		return decode[reply](t, encoded)
	}
}

func TestEnableRefusesWhatCannotWork(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	sup := supervisor.New(supervisor.Options{})
	defer sup.Close()
	if mcptasks.Enable(nil, sup, mcptasks.Options{}) == nil || mcptasks.Enable(server, nil, mcptasks.Options{}) == nil {
		t.Error("a nil server or supervisor was accepted")
	}
	for _, tool := range []mcptasks.Tool{{Retention: -1}, {TTL: -1}, {PollInterval: -1}} {
		err := mcptasks.Enable(server, sup, mcptasks.Options{Tools: map[string]mcptasks.Tool{"slow": tool}})
		if err == nil || !strings.Contains(err.Error(), `"slow" has a negative`) {
			t.Errorf("%+v: got %v", tool, err)
		}
	}
}

func TestAdmitIsAskedAboutADirectCallToo(t *testing.T) {
	admit := func(_ context.Context, task supervisor.Task) error {
		if task.Namespace != "mcp.user:alice" {
			return errors.New("no " + task.Action + " with " + string(task.Payload))
		}
		return nil
	}
	setup{handler: takes(0), supervisor: supervisor.Options{Admit: admit}}.run(t, func(t *testing.T, c client) {
		c = c.undeclared()
		r := c.as("bob").refused("tools/call", object{"name": "work", "arguments": object{"n": 1}}, jsonrpc.CodeInternalError, `no work with {"n":1}`)
		equal(t, r.Error.Data, `{"kind": "denied"}`)
		c.as("").refused("tools/call", work, jsonrpc.CodeInternalError, "no UserID")
		equal(t, c.as("alice").ok("tools/call", work), done)
	})
	setup{handler: takes(0)}.run(t, func(t *testing.T, c client) {
		equal(t, c.undeclared().as("").ok("tools/call", work), done)
	})
}
