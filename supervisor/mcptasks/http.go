package mcptasks

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// NewHTTPHandler serves server over streamable HTTP, as
// [mcp.NewStreamableHTTPHandler] does. options may be nil.
//
// A client of protocol 2026-07-28 or later is served without a session, as that
// requires. An older one gets a session, unless options.Stateless is set, so that
// a tool can ask it for input. A call that is not a task is cancelled when its
// client disconnects, unless options.EventStore lets an older client come back.
//
// It also refuses three requests that the protocol says to refuse, and that the
// SDK's handler answers with status 200:
//
//   - A browser's request from another origin gets status 403. To trust an
//     origin, add it to options.CrossOriginProtection.
//   - A request whose Mcp-Name header is not its task's id gets status 400.
//   - So does a subscriptions/listen that names tasks and does not declare the
//     extension.
func NewHTTPHandler(server *mcp.Server, options *mcp.StreamableHTTPOptions) http.Handler {
	var stateless mcp.StreamableHTTPOptions
	if options != nil {
		stateless = *options
	}
	var older *sessions
	if !stateless.Stateless {
		older = newSessions(server, stateless)
	}
	requests := newOpenRequests()
	server.AddReceivingMiddleware(requests.tie)
	stateless.Stateless, stateless.PropagateRequestCancellation = true, true
	sdk := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &stateless)
	limit := cmp.Or(stateless.MaxRequestBodyBytes, mcp.DefaultMaxRequestBodyBytes)
	//nolint:staticcheck // The SDK's advice is to wrap the handler, but a wrapper can only refuse more.
	origins := cmp.Or(stateless.CrossOriginProtection, http.NewCrossOriginProtection())

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := checkOrigin(origins, r); err != nil {
			http.Error(w, err.Error(), http.StatusForbidden)
			return
		}
		// The SDK refuses a request whose method is not the one in this header.
		if method := r.Header.Get("Mcp-Method"); r.Method == http.MethodPost && (isTaskMethod(method) || method == methodListen) {
			var body []byte
			r, body = peek(r, limit)
			if reply := badRequest(r.Header, body); reply != nil {
				w.Header().Set("Content-Type", "application/json")
				w.WriteHeader(http.StatusBadRequest)
				_, _ = w.Write(reply) // A client that has gone cannot be told.
				return
			}
		}
		if stateless.EventStore == nil && r.Header.Get("Mcp-Protocol-Version") < firstVersion {
			var done func()
			r, done = requests.add(r)
			defer done()
		}
		var served bool
		if older != nil {
			r, served = older.serve(w, r)
		}
		if !served {
			sdk.ServeHTTP(w, r)
		}
	})
}

// checkOrigin checks every request as a POST. The standard library lets any GET
// through, and the protocol makes no such exception.
func checkOrigin(origins *http.CrossOriginProtection, r *http.Request) error {
	post := *r
	post.Method = http.MethodPost
	return origins.Check(&post)
}

// peek returns up to limit bytes of r's body, all of it if limit is negative,
// and a request from which it can be read again. The SDK reports a body that is
// too long or cut short.
func peek(r *http.Request, limit int64) (*http.Request, []byte) {
	var start io.Reader = r.Body
	if limit > 0 {
		start = io.LimitReader(r.Body, limit)
	}
	body, _ := io.ReadAll(start)
	again := *r
	again.Body = io.NopCloser(io.MultiReader(bytes.NewReader(body), r.Body))
	return &again, body
}

// badRequest returns the reply to a request that the handler must refuse itself,
// and nil for any other. It leaves one that it cannot read to the SDK.
func badRequest(header http.Header, body []byte) []byte {
	message, _ := jsonrpc.DecodeMessage(body)
	request, ok := message.(*jsonrpc.Request)
	if !ok {
		return nil
	}
	var err error
	switch {
	case request.Method == methodListen:
		// The SDK drops the ids before any middleware can see them.
		var params listenParams
		if json.Unmarshal(request.Params, &params) == nil && len(params.Notifications.TaskIDs) > 0 && !declaresTasks(params.Meta) {
			err = undeclared()
		}
	case isTaskMethod(request.Method):
		var params taskParams
		if json.Unmarshal(request.Params, &params) == nil && declaresTasks(params.Meta) {
			err = checkName(header, params.TaskID)
		}
	}
	if err == nil {
		return nil
	}
	reply, _ := jsonrpc.EncodeMessage(&jsonrpc.Response{ID: request.ID, Error: err}) // Our own errors always encode.
	return reply
}

// checkName makes sure that a proxy which routed or authorised a request by its
// header saw the task that the server acts on.
func checkName(header http.Header, taskID string) error {
	names := header.Values("Mcp-Name")
	encoded := "=?base64?" + base64.StdEncoding.EncodeToString([]byte(taskID)) + "?="
	if len(names) == 1 && (names[0] == taskID || names[0] == encoded) {
		return nil
	}
	return &jsonrpc.Error{Code: mcp.CodeHeaderMismatch, Message: "the Mcp-Name header must be given once, and equal params.taskId"}
}
