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
// [mcp.NewStreamableHTTPHandler] does, with two differences. It is stateless
// whatever options says, because the SDK speaks protocol 2026-07-28 only then.
// And a request whose Mcp-Name header is not its task's id gets status 400, as
// the protocol requires, where the SDK's handler sends the error with 200.
// options may be nil.
func NewHTTPHandler(server *mcp.Server, options *mcp.StreamableHTTPOptions) http.Handler {
	var stateless mcp.StreamableHTTPOptions
	if options != nil {
		stateless = *options
	}
	stateless.Stateless = true
	sdk := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &stateless)
	limit := cmp.Or(stateless.MaxRequestBodyBytes, mcp.DefaultMaxRequestBodyBytes)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The SDK refuses a request whose method is not the one in this header.
		if r.Method == http.MethodPost && isTaskMethod(r.Header.Get("Mcp-Method")) {
			var body []byte
			r, body = peek(r, limit)
			if refusal := refuseHeader(r.Header, body); refusal != nil {
				w.Header().Set("Content-Type", "application/json")
				w.WriteHeader(http.StatusBadRequest)
				_, _ = w.Write(refusal) // A client that has gone cannot be told.
				return
			}
		}
		sdk.ServeHTTP(w, r)
	})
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

// refuseHeader returns the reply to a request that names one task in its body
// and not in its header, and nil for any other.
func refuseHeader(header http.Header, body []byte) []byte {
	message, _ := jsonrpc.DecodeMessage(body)
	request, ok := message.(*jsonrpc.Request)
	if !ok {
		return nil
	}
	var params taskParams
	if json.Unmarshal(request.Params, &params) != nil || !declaresTasks(params.Meta) {
		return nil
	}
	err := checkName(header, params.TaskID)
	if err == nil {
		return nil
	}
	refusal, _ := jsonrpc.EncodeMessage(&jsonrpc.Response{ID: request.ID, Error: err}) // An id and a text always encode.
	return refusal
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
