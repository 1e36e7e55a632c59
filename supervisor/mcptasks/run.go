package mcptasks

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/fsmkit/fsmkit/supervisor"
)

type runKey struct{}

// RunFromContext returns the task that a tool is running in, for its checkpoints
// and launch token. It returns false in a call that is answered directly.
//
// A tool does not need it to report progress or to ask for input: the SDK's own
// ways work in a task and out of one.
func RunFromContext(ctx context.Context) (*supervisor.Run, bool) {
	run, ok := ctx.Value(runKey{}).(*supervisor.Run)
	return run, ok
}

// divertNotifications puts a tool's progress on its task and drops its log
// messages. The protocol forbids sending either for a task, and the request
// that they would belong to is over.
func divertNotifications(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		run, inTask := RunFromContext(ctx)
		switch progress, _ := req.GetParams().(*mcp.ProgressNotificationParams); {
		case inTask && progress != nil:
			return nil, report(run, progress)
		case inTask && method == "notifications/message":
			return nil, nil
		default:
			return next(ctx, method, req)
		}
	}
}

func report(run *supervisor.Run, p *mcp.ProgressNotificationParams) error {
	if p.Total > 0 && p.Progress >= 0 {
		return run.Report(int(min(p.Progress/p.Total, 1)*1000), p.Message)
	}
	return run.SetMessage(p.Message)
}
