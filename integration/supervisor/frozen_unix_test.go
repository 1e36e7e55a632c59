//go:build unix

package supervisor

import (
	"errors"
	"syscall"
	"testing"

	"github.com/fsmkit/fsmkit/generated"
)

func (w *worker) freeze() error {
	return errors.Join(w.cmd.Process.Signal(syscall.SIGSTOP), errOf(syscall.Wait4(w.cmd.Process.Pid, nil, syscall.WUNTRACED, nil)))
}

func TestPostgresLosesATaskWhoseLockAFrozenProcessHolds(t *testing.T) {
	t.Parallel()
	s := newSite(t, newPostgres(t))
	s.join()
	s.database.HoldTimeout = brief // for the worker
	w := s.worker(brief)
	task := w.run(action("wait"))
	w.do(order{Handle: task.Handle(), Hold: true})
	s.is(w.freeze(), nil)
	s.faulted(s.finished(task.ID), generated.FaultKindLost)
}

// frozen stops a worker for longer than its lease, as a suspended machine would
// be, with the answer that would complete its task waiting for it.
func frozen(s *site) {
	s.database.HoldTimeout = brief // for the worker
	w := s.worker(brief)
	task := s.asking(w)
	// SQLite never takes its lock from a frozen process, so this one holds it
	// meanwhile. PostgreSQL may hand it to the worker next, and then takes it back.
	s.is(locked(s.ctx, s.store, task.Handle(), w.freeze), nil)
	s.answer(task)
	lost := s.finished(task.ID)
	s.faulted(lost, generated.FaultKindLost)

	s.is(w.cmd.Process.Signal(syscall.SIGCONT), nil)
	w.send(order{ShutDown: true})
	s.is(w.cmd.Wait(), nil) // so its handler has returned
	same(s, s.get(task.ID), lost)
}
