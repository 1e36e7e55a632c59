package fsm_test

import (
	"bytes"
	"context"
	"log"
	"log/slog"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/fsm"
	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
)

func TestMovesAndPanicsGoToTheDefaultLogger(t *testing.T) {
	var out bytes.Buffer
	logger, writer, flags := slog.Default(), log.Writer(), log.Flags()
	slog.SetDefault(slog.New(slog.NewTextHandler(&out, nil)))
	t.Cleanup(func() {
		slog.SetDefault(logger)
		log.SetOutput(writer)
		log.SetFlags(flags)
	})
	for _, options := range [][]fsm.InstanceOption{nil, {fsm.OnError(nil)}} {
		out.Reset()
		inst := fsm.NewInstance(tm.DoorMachine, tm.NewDoor(), options...)
		inst.OnMove(func(context.Context, tm.DoorMove) { panic("boom") })
		inst.OnMove(fsm.LogMoves(tm.DoorMachine, nil))
		fire(t, inst, tm.DoorEventOpen{})
		for _, part := range []string{
			`level=ERROR msg="fsm: a hook or a timeout failed" error="door: OnMove hook, after open: panic: boom" stack="goroutine `,
			"level=INFO msg=move machine=door event=open from=closed to=open version=1\n",
		} {
			if !strings.Contains(out.String(), part) {
				t.Errorf("the log lacks %s:\n%s", part, &out)
			}
		}
	}
}
