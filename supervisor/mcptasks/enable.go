package mcptasks

import (
	"context"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/fsmkit/fsmkit/supervisor"
)

// Extension is the name under which clients and servers declare tasks.
const Extension = "io.modelcontextprotocol/tasks"

// firstVersion is the first protocol version with the extension. Versions are
// dates, so they compare as text.
const firstVersion = "2026-07-28"

const (
	methodDiscover = "server/discover"
	methodCall     = "tools/call"
	methodGet      = "tasks/get"
	methodUpdate   = "tasks/update"
	methodCancel   = "tasks/cancel"
	methodListen   = "subscriptions/listen"

	// What a tool can ask of a client.
	methodElicit = "elicitation/create"
	methodSample = "sampling/createMessage"
	methodRoots  = "roots/list"
)

func isTaskMethod(method string) bool {
	return method == methodGet || method == methodUpdate || method == methodCancel
}

// Enable adds the extension to server, with sup to run and keep the tasks. Call
// it once, before the server has any session.
//
// Receiving middleware that is added after Enable sees each request as it
// arrives, and a task's id as the result of its call: put authorisation and rate
// limits there. Middleware that was added before runs inside the task.
func Enable(server *mcp.Server, sup *supervisor.Supervisor, options Options) error {
	if server == nil || sup == nil {
		return errors.New("mcptasks: Enable needs a server and a supervisor")
	}
	if err := options.check(); err != nil {
		return err
	}
	x := &extension{sup: sup, options: options.withDefaults()}
	if err := errors.Join(
		mcp.AddReceivingCustomMethod(server, methodGet, x.get),
		mcp.AddReceivingCustomMethod(server, methodUpdate, x.update),
		mcp.AddReceivingCustomMethod(server, methodCancel, x.cancel),
	); err != nil {
		return err
	}
	server.AddReceivingMiddleware(x.receive)
	server.AddSendingMiddleware(divertNotifications)
	return nil
}

type extension struct {
	sup     *supervisor.Supervisor
	options Options
}

func (x *extension) receive(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		switch call, isCall := req.(*mcp.CallToolRequest); {
		case isCall && call.Params != nil:
			return x.call(ctx, next, call)
		case isTaskMethod(method):
			ctx, err := x.admit(ctx, req)
			if err != nil {
				return nil, err
			}
			return next(ctx, method, req)
		case method == methodDiscover:
			return advertise(next(ctx, method, req))
		default:
			return next(ctx, method, req)
		}
	}
}

// advertise adds to the result and not to the server's options, which are fixed
// by now, and which would offer the extension to older protocol versions too.
func advertise(result mcp.Result, err error) (mcp.Result, error) {
	if discovered, ok := result.(*mcp.DiscoverResult); ok && discovered != nil && discovered.Capabilities != nil {
		discovered.Capabilities.AddExtension(Extension, nil)
	}
	return result, err
}

// scope is the only way from a request to the supervisor.
func (x *extension) scope(ctx context.Context, req mcp.Request) (supervisor.Scope, error) {
	namespace, err := x.options.Namespace(ctx, req)
	return x.sup.In(namespace), err
}
