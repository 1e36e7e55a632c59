package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// These are ordinary tools: nothing in this file knows of tasks.

type countdownArgs struct {
	Seconds int `json:"seconds" jsonschema:"where to start, from 0 to 3600"`
}

func countdown(ctx context.Context, req *mcp.CallToolRequest, args countdownArgs) (*mcp.CallToolResult, any, error) {
	if args.Seconds < 0 || args.Seconds > 3600 {
		return nil, nil, errors.New("seconds must be from 0 to 3600")
	}
	for passed := range args.Seconds {
		if token := req.Params.GetProgressToken(); token != nil {
			// The count goes on whether or not anyone hears of it.
			_ = req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: token,
				Progress:      float64(passed),
				Total:         float64(args.Seconds),
				Message:       fmt.Sprintf("%d s to go", args.Seconds-passed),
			})
		}
		select {
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		case <-time.After(time.Second):
		}
	}
	return text("Lift-off."), nil, nil
}

type approveArgs struct {
	Plan string `json:"plan" jsonschema:"what the user is to approve"`
}

func approve(_ context.Context, req *mcp.CallToolRequest, args approveArgs) (*mcp.CallToolResult, any, error) {
	response, answered := req.Params.InputResponses["approval"].(*mcp.ElicitResult)
	if !answered {
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{
			"approval": &mcp.ElicitParams{Message: "Approve this plan? " + args.Plan, RequestedSchema: noFields},
		}}, nil, nil
	}
	if response.Action != "accept" {
		return text("Not approved."), nil, nil
	}
	return text("Approved."), nil, nil
}

var noFields = &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}

func text(s string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: s}}}
}
