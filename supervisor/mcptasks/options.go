package mcptasks

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Options configures [Enable].
type Options struct {
	// Tools holds, by name, the tools that run as tasks. They may be added to
	// the server before Enable or after. Any other tool is left alone.
	Tools map[string]Tool

	// Namespace names the caller of a request that starts or uses a task. A
	// caller can reach only the tasks in its own supervisor namespace. An error
	// refuses the request, and is sent to the client.
	//
	// The default is "mcp.user:" and the UserID of the request's bearer token,
	// and it refuses a token without one. Requests with no token all share
	// "mcp.anonymous", where a task's unguessable id is its only protection.
	Namespace func(ctx context.Context, req mcp.Request) (string, error)

	// OnError receives each failure of the store during a request, of which the
	// client is told no details. The default logs it with log/slog.
	OnError func(context.Context, error)
}

// Tool says how one tool runs as a task. The zero value is valid.
type Tool struct {
	// Required refuses a client that does not declare the extension. Without
	// it, such a client waits for the tool's result as it would for any other.
	Required bool

	// When, if set, chooses the calls that become tasks, and the rest are
	// answered directly. Use it for calls that will be quick, or to let a tool
	// gather its input before there is a task.
	When func(req *mcp.CallToolRequest) bool

	// NotCancellable makes tasks/cancel change nothing. The task's status
	// message says so.
	NotCancellable bool

	// Retention is how long a task stays after it finishes, TTL how long it has
	// to finish, and PollInterval how often the client should look. Zero stands
	// for the supervisor's value. The first two may be supervisor.Forever.
	Retention, TTL, PollInterval time.Duration
}

func (o Options) check() error {
	for _, name := range slices.Sorted(maps.Keys(o.Tools)) {
		if tool := o.Tools[name]; min(tool.Retention, tool.TTL, tool.PollInterval) < 0 {
			return fmt.Errorf("mcptasks: tool %q has a negative Retention, TTL or PollInterval", name)
		}
	}
	return nil
}

func (o Options) withDefaults() Options {
	o.Tools = maps.Clone(o.Tools)
	if o.Namespace == nil {
		o.Namespace = tokenNamespace
	}
	if o.OnError == nil {
		o.OnError = logError
	}
	return o
}

// tokenNamespace uses prefixes that keep a user, whatever its id, apart from the
// anonymous callers and from the program's own tasks.
func tokenNamespace(_ context.Context, req mcp.Request) (string, error) {
	switch extra := req.GetExtra(); {
	case extra == nil || extra.TokenInfo == nil:
		return "mcp.anonymous", nil
	case extra.TokenInfo.UserID == "":
		return "", errors.New("tasks need to know the caller, and the server's token verifier gave no UserID")
	default:
		return "mcp.user:" + extra.TokenInfo.UserID, nil
	}
}

func logError(ctx context.Context, err error) {
	slog.ErrorContext(ctx, "mcptasks: request failed", "error", err)
}
