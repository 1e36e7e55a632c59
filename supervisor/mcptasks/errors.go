package mcptasks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor"
)

// undeclared refuses a request that needs the extension and does not declare it.
func undeclared() error {
	missing := capabilities{}
	missing.add("extensions", Extension)
	return missingCapabilities("the request must declare the extension "+Extension+", under protocol "+firstVersion+" or later", missing)
}

func missingCapabilities(message string, missing capabilities) error {
	data, _ := json.Marshal(map[string]capabilities{"requiredCapabilities": missing}) // Objects of objects always encode.
	return &jsonrpc.Error{Code: mcp.CodeMissingRequiredClientCapabilities, Message: message, Data: data}
}

func invalidParams(format string, args ...any) error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf(format, args...)}
}

// internalError has a kind, a plain word, for clients to tell the causes apart.
func internalError(kind, message string) *jsonrpc.Error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: message, Data: json.RawMessage(`{"kind":"` + kind + `"}`)}
}

// refusal is what a client is told of an error from the supervisor.
func (x *extension) refusal(ctx context.Context, err error) error {
	switch {
	case errors.Is(err, supervisor.ErrNotFound), errors.Is(err, supervisor.ErrMalformed):
		return invalidParams("no such task: the id is unknown, or has expired")
	case errors.Is(err, supervisor.ErrInvalid):
		return invalidParams("%v", err)
	case errors.Is(err, supervisor.ErrFull):
		return internalError("full", "there is no room for another task; try again later")
	case errors.Is(err, supervisor.ErrClosed):
		return internalError("closed", "the server is shutting down")
	case ctx.Err() != nil && !errors.Is(err, supervisor.ErrBackend):
		return ctx.Err()
	default:
		x.options.OnError(ctx, err)
		return internalError("backend", "the task store failed; try again later")
	}
}

// faultDetail is the stored form of a tool's JSON-RPC error.
type faultDetail struct {
	Error *jsonrpc.Error `json:"jsonrpc_error"`
}

// toolFault keeps what the SDK would have sent for err: the code of a JSON-RPC
// error that it wraps, and the data only of one that it is.
func toolFault(err error) error {
	wire, ok := errors.AsType[*jsonrpc.Error](err)
	if !ok || errors.Is(err, supervisor.ErrBackend) { // whose text the supervisor hides
		return err
	}
	if err != error(wire) { //nolint:errorlint // Wrapping is what this asks about.
		wire = &jsonrpc.Error{Code: wire.Code, Message: err.Error()}
	}
	detail, problem := json.Marshal(faultDetail{wire})
	if problem != nil {
		return fmt.Errorf("encoding the tool's error %q: %w", wire.Message, problem)
	}
	return &supervisor.Fault{Message: wire.Message, Detail: detail}
}

// faultError is the error of a failed task.
func faultError(fault *supervisor.Fault) *jsonrpc.Error {
	var detail faultDetail
	switch {
	case json.Unmarshal(fault.Detail, &detail) == nil && detail.Error != nil:
		return detail.Error
	case fault.Kind == generated.FaultKindPanicked:
		// The value can hold anything, and the supervisor has reported it.
		return internalError(string(fault.Kind), "the tool panicked")
	default:
		return internalError(string(fault.Kind), fault.Message)
	}
}
