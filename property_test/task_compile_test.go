package property_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/internal/testkit/long"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
)

const viewProgram = `package scratch

import "` + modulePath + `/generated"

func use(view generated.%s) { %s }
`

func TestTaskIllegalMoveOnViewDoesNotCompile(t *testing.T) {
	dir := newModule(t)
	for _, c := range []struct{ view, statement, missing string }{
		{"TaskInReplyView", "view.Complete(nil)", ""},
		{"TaskInSendView", "view.Complete(nil)", "Complete"},
		{"TaskCancellingView", "view.Complete(nil)", "Complete"},
		{"TaskRunnableView", "next, _ := view.Send(); next.AwaitReply()", ""},
		{"TaskRunnableView", "next, _ := view.Send(); next.Send()", "Send"},
		{"TaskCompletedView", "view.Result()", ""},
		{"TaskFaultedView", "view.Result()", "Result"},
	} {
		scratch.Write(t, filepath.Join(dir, "use.go"), fmt.Appendf(nil, viewProgram, c.view, c.statement))
		output, err := goCommand(t, dir, "build")
		switch {
		case c.missing == "" && err != nil:
			t.Errorf("%s on a %s does not compile: %v\n%s", c.statement, c.view, err, output)
		case c.missing != "" && (err == nil || !strings.Contains(output, "has no field or method "+c.missing)):
			t.Errorf("%s on a %s should fail for want of %s; got %v\n%s", c.statement, c.view, c.missing, err, output)
		}
	}
}

// A move matches a hand-written switch only while the compiler can inline it.
func TestTaskCoreMethodsAreInlinable(t *testing.T) {
	long.Only(t)
	// GOFLAGS could ask for coverage or the race detector, which change the costs.
	t.Setenv("GOFLAGS", "")
	output := scratch.Go(t, "..", "build", "-gcflags=-m=2", "./generated")
	for _, method := range []string{
		"(*Task).Send", "(*Task).AwaitReply", "(*Task).Report", "(*Task).Complete", "(*Task).Acknowledge",
		"Task.State", "Task.Version", "Task.Data",
	} {
		if !strings.Contains(output, "can inline "+method+" ") {
			_, why, _ := strings.Cut(output, "cannot inline "+method+": ")
			why, _, _ = strings.Cut(why, "\n")
			t.Errorf("%s cannot be inlined: %s", method, why)
		}
	}
}
