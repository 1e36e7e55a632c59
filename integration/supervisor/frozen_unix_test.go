//go:build unix

package supervisor

import (
	"syscall"
	"time"

	"github.com/fsmkit/fsmkit/generated"
)

// frozen stops a worker for longer than its lease, as a suspended machine would
// be, with the answer that would complete its task waiting for it.
func frozen(s *site) {
	w := s.worker(brief)
	task := s.asking(w)
	s.is(w.cmd.Process.Signal(syscall.SIGSTOP), nil)
	s.is(errOf(syscall.Wait4(w.cmd.Process.Pid, nil, syscall.WUNTRACED, nil)), nil)
	// Should it have frozen inside a transaction, this waits for the thaw.
	thaw := time.AfterFunc(3*brief, func() { _ = w.cmd.Process.Signal(syscall.SIGCONT) })
	s.answer(task)
	lost := s.finished(task.ID)
	if !thaw.Stop() {
		s.Skip("the worker was thawed before its task was lost")
	}
	s.faulted(lost, generated.FaultKindLost)

	s.is(w.cmd.Process.Signal(syscall.SIGCONT), nil)
	w.send(order{ShutDown: true})
	s.is(w.cmd.Wait(), nil) // so its handler has returned
	same(s, s.get(task.ID), lost)
}
