package mcptasks_test

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/fsmkit/fsmkit/supervisor"
	"github.com/fsmkit/fsmkit/supervisor/mcptasks"
)

// The tests speak raw JSON, so that they see what a client sees.
type object = map[string]any

const version = "2026-07-28"

var taskMethods = []string{"tasks/get", "tasks/update", "tasks/cancel"}

// A setup describes a server with one tool, "work".
type setup struct {
	handler    mcp.ToolHandler
	tool       mcptasks.Tool
	supervisor supervisor.Options
	options    mcptasks.Options
	// before and after change the server on either side of Enable.
	before, after func(*mcp.Server)
}

// A client sends requests to one server, over HTTP but with no socket. Its
// methods return when the server has nothing left to do at this instant.
type client struct {
	t       *testing.T
	server  *mcp.Server
	sup     *supervisor.Supervisor
	handler http.Handler
	version string
	// Each request declares these extensions, and that it can give this input.
	extensions, input object
	// header replaces the headers that it names.
	header http.Header
}

// run runs test in fake time.
func (s setup) run(t *testing.T, test func(t *testing.T, c client)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, s.start(t)) })
}

func (s setup) start(t *testing.T) client {
	t.Helper()
	sup := supervisor.New(s.supervisor)
	t.Cleanup(func() { _ = sup.Close() })
	server := mcp.NewServer(&mcp.Implementation{Name: "test", Version: "1"}, nil)
	if s.handler != nil {
		server.AddTool(&mcp.Tool{Name: "work", InputSchema: object{"type": "object"}}, s.handler)
	}
	if s.before != nil {
		s.before(server)
	}
	s.options.Tools = map[string]mcptasks.Tool{"work": s.tool}
	if err := mcptasks.Enable(server, sup, s.options); err != nil {
		t.Fatal(err)
	}
	if s.after != nil {
		s.after(server)
	}
	return client{
		t: t, server: server, sup: sup, version: version,
		handler:    mcptasks.NewHTTPHandler(server, &mcp.StreamableHTTPOptions{JSONResponse: true}),
		extensions: object{mcptasks.Extension: object{}},
		input:      object{"elicitation": object{}, "sampling": object{}, "roots": object{}},
	}
}

// as returns a client whose bearer token is verified as the user's.
func (c client) as(user string) client {
	verify := func(context.Context, string, *http.Request) (*auth.TokenInfo, error) {
		return &auth.TokenInfo{UserID: user}, nil
	}
	c.handler = auth.RequireBearerToken(verify, &auth.RequireBearerTokenOptions{AllowMissingExpiration: true})(c.handler)
	return c.with("Authorization", "Bearer token")
}

func (c client) with(header string, values ...string) client {
	c.header = maps.Collect(maps.All(c.header))
	c.header[header] = values
	return c
}

func (c client) undeclared() client {
	c.extensions = object{}
	return c
}

func (c client) params(fields object) object {
	capabilities := object{"extensions": c.extensions}
	maps.Copy(capabilities, c.input)
	params := object{"_meta": object{
		mcp.MetaKeyProtocolVersion:    c.version,
		mcp.MetaKeyClientCapabilities: capabilities,
	}}
	maps.Copy(params, fields)
	return params
}

type reply struct {
	status int
	Result object         `json:"result"`
	Error  *jsonrpc.Error `json:"error"`
}

func (c client) post(method string, fields object) *httptest.ResponseRecorder {
	c.t.Helper()
	body := encode(c.t, object{"jsonrpc": "2.0", "id": 1, "method": method, "params": c.params(fields)})
	// The request's context ends with the reply, as a real one does.
	ctx, cancel := context.WithCancel(c.t.Context())
	req := httptest.NewRequestWithContext(ctx, http.MethodPost, "/", bytes.NewReader(body))
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	req.Header.Set("Mcp-Protocol-Version", c.version)
	req.Header.Set("Mcp-Method", method)
	for _, field := range []string{"name", "taskId"} {
		if name, ok := fields[field].(string); ok {
			req.Header.Set("Mcp-Name", name)
		}
	}
	maps.Copy(req.Header, c.header)
	recorder := httptest.NewRecorder()
	c.handler.ServeHTTP(recorder, req)
	cancel()
	synctest.Wait()
	return recorder
}

func (c client) send(method string, fields object) reply {
	c.t.Helper()
	recorder := c.post(method, fields)
	r := reply{status: recorder.Code}
	if err := json.Unmarshal(recorder.Body.Bytes(), &r); err != nil {
		c.t.Fatalf("%s: status %d, body %s: %v", method, recorder.Code, recorder.Body, err)
	}
	delete(r.Result, "_meta") // The SDK's own.
	return r
}

func (c client) ok(method string, fields object) object {
	c.t.Helper()
	r := c.send(method, fields)
	if r.Error != nil {
		c.t.Fatalf("%s: error %d: %s", method, r.Error.Code, r.Error.Message)
	}
	return r.Result
}

func (c client) refused(method string, fields object, code int64, text string) reply {
	c.t.Helper()
	r := c.send(method, fields)
	if r.Error == nil || r.Error.Code != code || !strings.Contains(r.Error.Message, text) {
		c.t.Fatalf("%s: got %s, want error %d with %q", method, encode(c.t, r), code, text)
	}
	return r
}

var work = object{"name": "work"}

// start calls the tool, and returns its task's id.
func (c client) start() string {
	c.t.Helper()
	created := c.ok("tools/call", work)
	has(c.t, created, `{"resultType": "task"}`)
	return created["taskId"].(string)
}

// about returns params that suit any of the three methods.
func about(id string) object { return object{"taskId": id, "inputResponses": object{}} }

func (c client) get(id string) object {
	c.t.Helper()
	return c.ok("tasks/get", object{"taskId": id})
}

func answering(id, responses string) object {
	return object{"taskId": id, "inputResponses": json.RawMessage(responses)}
}

func (c client) update(id, responses string) {
	c.t.Helper()
	equal(c.t, c.ok("tasks/update", answering(id, responses)), `{"resultType": "complete"}`)
}

func (c client) cancel(id string) {
	c.t.Helper()
	equal(c.t, c.ok("tasks/cancel", object{"taskId": id}), `{"resultType": "complete"}`)
}

func encode(t *testing.T, value any) []byte {
	t.Helper()
	encoded, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func decode[T any](t *testing.T, encoded []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(encoded, &value); err != nil {
		t.Fatalf("%s: %v", encoded, err)
	}
	return value
}

// equal compares as JSON.
func equal(t *testing.T, got any, want string) {
	t.Helper()
	if encoded := encode(t, got); !reflect.DeepEqual(decode[any](t, encoded), decode[any](t, []byte(want))) {
		t.Errorf("got %s\nwant %s", encoded, want)
	}
}

// has compares only the fields in want. One that is null must be absent or null.
func has(t *testing.T, got object, want string) {
	t.Helper()
	for field, value := range decode[object](t, []byte(want)) {
		if !reflect.DeepEqual(got[field], value) {
			t.Errorf("%s: want %s in %s", field, encode(t, value), encode(t, got))
		}
	}
}
