package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/fsmkit/fsmkit/supervisor/mcptasks"
)

// addTools adds the tools that the scenarios name, and returns those that run
// as tasks.
func addTools(server *mcp.Server) map[string]mcptasks.Tool {
	mcp.AddTool(server, &mcp.Tool{Name: "greet", Description: "Greets at once."}, greet)
	mcp.AddTool(server, &mcp.Tool{Name: "slow_compute", Description: "Takes a given time."}, slowCompute)
	mcp.AddTool(server, &mcp.Tool{Name: "failing_job", Description: "Ends in a tool error."}, failingJob)
	mcp.AddTool(server, &mcp.Tool{Name: "protocol_error_job", Description: "Panics."}, protocolErrorJob)
	mcp.AddTool(server, &mcp.Tool{Name: "confirm_delete", Description: "Asks one question, and deletes nothing."}, confirmDelete)
	mcp.AddTool(server, &mcp.Tool{Name: "multi_input", Description: "Asks two questions at once."}, multiInput)
	mcp.AddTool(server, &mcp.Tool{Name: "test_tool_with_task", Description: "Asks for a name, then becomes a task."}, askThenGreet)
	return map[string]mcptasks.Tool{
		"slow_compute": {},
		"failing_job":  {Required: true},
		// Outside a task nothing would recover its panic.
		"protocol_error_job": {Required: true},
		"confirm_delete":     {},
		"multi_input":        {},
		"test_tool_with_task": {
			Required: true,
			When:     func(req *mcp.CallToolRequest) bool { return len(req.Params.InputResponses) > 0 },
		},
	}
}

type greetArgs struct {
	Name string `json:"name"`
}

func greet(_ context.Context, _ *mcp.CallToolRequest, args greetArgs) (*mcp.CallToolResult, any, error) {
	return text("Hello, %s!", args.Name), nil, nil
}

type computeArgs struct {
	Seconds float64 `json:"seconds,omitempty"`
	Label   string  `json:"label,omitempty"`
}

func slowCompute(ctx context.Context, _ *mcp.CallToolRequest, args computeArgs) (*mcp.CallToolResult, any, error) {
	if err := sleep(ctx, time.Duration(min(args.Seconds, 3600)*float64(time.Second))); err != nil {
		return nil, nil, err
	}
	return text("Computed %s.", cmp.Or(args.Label, "nothing")), nil, nil
}

func failingJob(ctx context.Context, _ *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
	return nil, nil, cmp.Or(sleep(ctx, time.Second), errors.New("the job failed, as it always does"))
}

func protocolErrorJob(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
	panic("protocol_error_job panics on purpose")
}

type deleteArgs struct {
	Filename string `json:"filename"`
}

func confirmDelete(_ context.Context, req *mcp.CallToolRequest, args deleteArgs) (*mcp.CallToolResult, any, error) {
	switch confirmed, answered := answer[bool](req, "confirm", "confirm"); {
	case !answered:
		return ask(mcp.InputRequestMap{"confirm": form("Delete "+args.Filename+"?", "confirm", "boolean")}), nil, nil
	case confirmed:
		return text("Would delete %s.", args.Filename), nil, nil
	default:
		return text("Would keep %s.", args.Filename), nil, nil
	}
}

func multiInput(_ context.Context, req *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
	name, hasName := answer[string](req, "name", "name")
	confirmed, hasConfirm := answer[bool](req, "confirm", "confirm")
	if !hasName || !hasConfirm {
		return ask(mcp.InputRequestMap{
			"name":    form("What is your name?", "name", "string"),
			"confirm": form("Go on?", "confirm", "boolean"),
		}), nil, nil
	}
	return text("%s said %t.", name, confirmed), nil, nil
}

func askThenGreet(_ context.Context, req *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
	name, answered := answer[string](req, "user_name", "name")
	if !answered {
		return ask(mcp.InputRequestMap{"user_name": form("What is your name?", "name", "string")}), nil, nil
	}
	return text("Hello, %s!", name), nil, nil
}

func text(format string, args ...any) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprintf(format, args...)}}}
}

func ask(requests mcp.InputRequestMap) *mcp.CallToolResult {
	return &mcp.CallToolResult{InputRequests: requests}
}

func form(message, field, jsonType string) *mcp.ElicitParams {
	return &mcp.ElicitParams{
		Message:         message,
		RequestedSchema: &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{field: {Type: jsonType}}},
	}
}

// answer returns a field of the form under key. It is zero if the form was
// declined.
func answer[T any](req *mcp.CallToolRequest, key, field string) (value T, answered bool) {
	response, answered := req.Params.InputResponses[key].(*mcp.ElicitResult)
	if answered {
		value, _ = response.Content[field].(T)
	}
	return value, answered
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
