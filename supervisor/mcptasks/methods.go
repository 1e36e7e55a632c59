package mcptasks

import (
	"context"
	"errors"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/fsmkit/fsmkit/supervisor"
)

type scopeKey struct{}

// admit checks a request for a task, and returns a context with its caller's
// scope. The SDK gives the methods' own handlers no headers and no identity.
func (x *extension) admit(ctx context.Context, req mcp.Request) (context.Context, error) {
	params, _ := req.GetParams().(*taskParams)
	if params == nil || !declaresTasks(params.Meta) {
		return nil, undeclared()
	}
	if extra := req.GetExtra(); extra != nil && extra.Header != nil {
		if err := checkName(extra.Header, params.TaskID); err != nil {
			return nil, err
		}
	}
	scope, err := x.scope(ctx, req)
	return context.WithValue(ctx, scopeKey{}, scope), err
}

// admitted returns the scope from admit. Only middleware that throws the
// context away can lose it.
func admitted(ctx context.Context) (supervisor.Scope, error) {
	scope, ok := ctx.Value(scopeKey{}).(supervisor.Scope)
	if !ok {
		return scope, errors.New("the server's middleware lost the caller's identity")
	}
	return scope, nil
}

func (x *extension) get(ctx context.Context, _ *mcp.ServerSession, params *taskParams) (*taskResult, error) {
	scope, err := admitted(ctx)
	if err != nil {
		return nil, err
	}
	before := time.Now()
	task, err := scope.Get(ctx, params.TaskID)
	if err != nil {
		return nil, x.refusal(ctx, err)
	}
	// The client that polls need not be the one that started the task.
	if err := checkDeclared(params.Meta, task.Questions); err != nil {
		return nil, err
	}
	return detailedTask(task, before), nil
}

func (x *extension) update(ctx context.Context, _ *mcp.ServerSession, params *taskParams) (*acknowledgement, error) {
	scope, err := admitted(ctx)
	if err != nil {
		return nil, err
	}
	if params.InputResponses == nil {
		return nil, invalidParams("inputResponses is missing")
	}
	task, err := scope.Get(ctx, params.TaskID)
	if err != nil {
		return nil, x.refusal(ctx, err)
	}
	answers, err := openAnswers(task.Questions, params.InputResponses)
	if err != nil {
		return nil, err
	}
	if _, err := scope.Answer(ctx, params.TaskID, answers); err != nil {
		return nil, x.refusal(ctx, err)
	}
	return acknowledge(), nil
}

func (x *extension) cancel(ctx context.Context, _ *mcp.ServerSession, params *taskParams) (*acknowledgement, error) {
	scope, err := admitted(ctx)
	if err != nil {
		return nil, err
	}
	// The protocol has a server acknowledge a cancel that it will not act on.
	if _, err := scope.Cancel(ctx, params.TaskID); err != nil && !errors.Is(err, supervisor.ErrNotCancellable) {
		return nil, x.refusal(ctx, err)
	}
	return acknowledge(), nil
}
