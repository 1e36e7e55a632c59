package mcptasks_test

import (
	"context"
	"encoding/json"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// done is what a client sees of text("done").
const done = `{"resultType": "complete", "content": [{"type": "text", "text": "done"}]}`

const accept = `{"action": "accept"}`

func text(s string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: s}}}
}

func returns(result *mcp.CallToolResult, err error) mcp.ToolHandler {
	return func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) { return result, err }
}

// takes is done after d, unless it is cancelled.
func takes(d time.Duration) mcp.ToolHandler {
	return func(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(d):
			return text("done"), nil
		}
	}
}

func questions(keys ...string) mcp.InputRequestMap {
	requests := mcp.InputRequestMap{}
	for _, key := range keys {
		requests[key] = &mcp.ElicitParams{Message: key + "?"}
	}
	return requests
}

// asks makes the requests once. Its result holds the responses and the state
// that it got back.
func asks(requests mcp.InputRequestMap) mcp.ToolHandler {
	return func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if req.Params.InputResponses == nil {
			return &mcp.CallToolResult{InputRequests: requests, RequestState: "asked"}, nil
		}
		got, err := json.Marshal(object{"state": req.Params.RequestState, "responses": req.Params.InputResponses})
		return &mcp.CallToolResult{StructuredContent: json.RawMessage(got)}, err
	}
}

// structuredContent returns the structured content of a completed task.
func structuredContent(task object) any {
	result, _ := task["result"].(object)
	return result["structuredContent"]
}
