package mcptasks

import (
	"encoding/json"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/fsmkit/fsmkit/supervisor"
)

// The values of resultType, which the SDK does not set on results of ours.
const (
	typeTask     = "task"
	typeComplete = "complete"
)

// timestamp is ISO 8601 as JavaScript writes it.
const timestamp = "2006-01-02T15:04:05.000Z07:00"

// taskParams serves all three methods.
type taskParams struct {
	mcp.ParamsBase
	TaskID string `json:"taskId"`
	// InputResponses stays raw because a response that no request waits for is
	// ignored whatever its shape, and mcp.InputResponseMap would refuse it.
	InputResponses map[string]json.RawMessage `json:"inputResponses"`
}

// listenParams is the part of subscriptions/listen that the extension adds.
type listenParams struct {
	mcp.ParamsBase
	Notifications struct {
		TaskIDs []string `json:"taskIds"`
	} `json:"notifications"`
}

// inputRequest is as much of an entry of inputRequests as tells its kind.
type inputRequest struct {
	Method string `json:"method"`
	Params struct {
		Mode       string            `json:"mode"`
		Tools      []json.RawMessage `json:"tools"`
		ToolChoice json.RawMessage   `json:"toolChoice"`
	} `json:"params"`
}

type acknowledgement struct {
	mcp.ResultBase
	ResultType string `json:"resultType"`
}

func acknowledge() *acknowledgement { return &acknowledgement{ResultType: typeComplete} }

// taskResult is the protocol's CreateTaskResult and its GetTaskResult.
type taskResult struct {
	mcp.ResultBase
	ResultType     string                     `json:"resultType"`
	TaskID         string                     `json:"taskId"`
	Status         supervisor.Status          `json:"status"`
	StatusMessage  string                     `json:"statusMessage,omitempty"`
	CreatedAt      string                     `json:"createdAt"`
	LastUpdatedAt  string                     `json:"lastUpdatedAt"`
	TTLMs          *int64                     `json:"ttlMs"`
	PollIntervalMs int64                      `json:"pollIntervalMs,omitempty"`
	InputRequests  map[string]json.RawMessage `json:"inputRequests,omitempty"`
	Result         json.RawMessage            `json:"result,omitempty"`
	Error          *jsonrpc.Error             `json:"error,omitempty"`
}

func createdTask(task supervisor.Task) *taskResult {
	r := detailedTask(task, task.Created)
	r.ResultType = typeTask
	return r
}

// detailedTask describes a task that was read no earlier than readAt.
func detailedTask(task supervisor.Task, readAt time.Time) *taskResult {
	summary := task.Summary()
	r := &taskResult{
		ResultType:     typeComplete,
		TaskID:         task.ID,
		Status:         summary.Status,
		StatusMessage:  summary.Message,
		CreatedAt:      task.Created.Format(timestamp),
		LastUpdatedAt:  task.Updated.Format(timestamp),
		TTLMs:          ttlMillis(task, readAt),
		PollIntervalMs: summary.PollMillis,
		InputRequests:  task.Questions,
		Result:         task.Result,
	}
	if r.Status == supervisor.StatusFailed {
		r.Error = faultError(task.Fault)
		r.StatusMessage = r.Error.Message
	}
	return r
}

// ttlMillis is a promise that the task can be read until createdAt + ttlMs.
// Retention starts at the finish, and a live task may finish at once, so the
// promise grows with the task's age and is never taken back. It is nil for ever.
func ttlMillis(task supervisor.Task, readAt time.Time) *int64 {
	if task.Retention == supervisor.Forever {
		return nil
	}
	finish := task.Finished
	if finish.IsZero() {
		finish = readAt
	}
	age := max(finish.Sub(task.Created), 0) // Another replica's clock may be ahead.
	return new(age.Milliseconds() + task.Retention.Milliseconds())
}
