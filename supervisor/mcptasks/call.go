package mcptasks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/fsmkit/fsmkit/supervisor"
)

// call decides whether a call to a tool becomes a task.
func (x *extension) call(ctx context.Context, next mcp.MethodHandler, req *mcp.CallToolRequest) (mcp.Result, error) {
	tool, listed := x.options.Tools[req.Params.Name]
	declared := declaresTasks(req.Params.Meta)
	switch {
	case listed && tool.Required && !declared:
		return nil, undeclared()
	case listed && declared && (tool.When == nil || tool.When(req)):
		return x.start(ctx, next, req, tool)
	case listed:
		if err := x.admitDirectly(ctx, req); err != nil {
			return nil, err
		}
		return callDirectly(ctx, next, req)
	default:
		return next(ctx, methodCall, req)
	}
}

// admitDirectly asks the supervisor's Admit about a call that will not be a task, so that
// a client cannot get round it by leaving out the extension.
func (x *extension) admitDirectly(ctx context.Context, req *mcp.CallToolRequest) error {
	scope, unknownCaller := x.scope(ctx, req)
	if unknownCaller != nil {
		scope = x.sup.In("") // which only a supervisor without Admit lets through
	}
	err := scope.Admit(ctx, supervisor.Request{Action: req.Params.Name, Payload: req.Params.Arguments})
	if fault, ok := errors.AsType[*supervisor.Fault](err); ok {
		return faultError(fault)
	}
	if err != nil && unknownCaller == nil {
		return x.refusal(ctx, err)
	}
	if err != nil {
		return unknownCaller
	}
	return nil
}

// callDirectly refuses the input requests that a task would, so that a tool
// behaves alike in a task and out of one. The SDK checks them only for clients
// of an older protocol.
func callDirectly(ctx context.Context, next mcp.MethodHandler, req *mcp.CallToolRequest) (mcp.Result, error) {
	returned, err := next(ctx, methodCall, req)
	result, _ := returned.(*mcp.CallToolResult)
	if err == nil && result != nil && len(result.InputRequests) > 0 && declaredIn(req.Params.Meta) != nil {
		if _, err := encodeRequests(req.Params.Meta, result.InputRequests); err != nil {
			return nil, err
		}
	}
	return returned, err
}

func (x *extension) start(ctx context.Context, next mcp.MethodHandler, req *mcp.CallToolRequest, tool Tool) (mcp.Result, error) {
	scope, err := x.scope(ctx, req)
	if err != nil {
		return nil, err
	}
	first, asked := copyRequest(req), new(sync.Map)
	// A spec with a retry calls this once for each attempt.
	work := func(ctx context.Context, run *supervisor.Run) (json.RawMessage, error) {
		return (&execution{next: next, req: copyRequest(first), asked: asked, ownTTL: tool.TTL != 0}).run(ctx, run)
	}
	task, err := scope.Go(ctx, supervisor.Request{
		Action:         req.Params.Name,
		Payload:        req.Params.Arguments,
		NotCancellable: tool.NotCancellable,
		NoEvict:        true, // The client is promised ttlMs.
		Retention:      tool.Retention,
		TTL:            tool.TTL,
		PollInterval:   tool.PollInterval,
	}, work)
	if err != nil {
		return nil, x.refusal(ctx, err)
	}
	return createdTask(task), nil
}

// copyRequest keeps a task's changes from the middleware that still holds req.
func copyRequest(req *mcp.CallToolRequest) *mcp.CallToolRequest {
	copied, params := *req, *req.Params
	params.Meta = maps.Clone(params.Meta)
	copied.Params = &params
	return &copied
}

// An execution is one call to a tool, inside a task.
type execution struct {
	next mcp.MethodHandler
	req  *mcp.CallToolRequest
	// asked holds the keys that the client has been shown, in any attempt.
	asked *sync.Map
	// ownTTL is whether the tool has a TTL of its own, which may be supervisor.Forever.
	ownTTL bool
}

// run calls the tool until it has a result. It stands in for the client of a
// multi round-trip request, and so a tool asks for input in only one way.
func (e *execution) run(ctx context.Context, run *supervisor.Run) (json.RawMessage, error) {
	ctx = context.WithValue(ctx, runKey{}, run)
	// Tools report progress only to a caller that gives them a token.
	e.req.Params.SetProgressToken(run.Task().ID)
	for {
		returned, err := e.next(ctx, methodCall, copyRequest(e.req))
		if err != nil {
			return nil, toolFault(err)
		}
		result, _ := returned.(*mcp.CallToolResult)
		if result == nil {
			return nil, fmt.Errorf("the call returned %T, and a task's result must be a tool's", returned)
		}
		// mcp.AddTool has put the text of the tool's error in the result.
		if err := result.GetError(); errors.Is(err, supervisor.ErrBackend) {
			return nil, err
		}
		if result.InputRequests == nil && result.RequestState == "" {
			return encodeResult(result)
		}
		responses, err := e.ask(ctx, run, result.InputRequests)
		if err != nil {
			return nil, err
		}
		e.req.Params.InputResponses, e.req.Params.RequestState = responses, result.RequestState
	}
}

// encodeResult adds the resultType that the SDK sets only on what it sends
// itself. The TypeScript client takes a task without it for a failed one.
func encodeResult(result *mcp.CallToolResult) (json.RawMessage, error) {
	fields, err := recode[map[string]json.RawMessage](result)
	if err != nil {
		return nil, fmt.Errorf("encoding the tool's result: %w", err)
	}
	fields["resultType"] = json.RawMessage(`"` + typeComplete + `"`)
	return json.Marshal(fields)
}
