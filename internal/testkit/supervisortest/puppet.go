package supervisortest

import (
	"context"
	"errors"
	"testing/synctest"

	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor"
)

// A puppet is a running handler that does nothing, and answers no cancel, until
// the test makes it return. The test uses its Run and its context meanwhile.
type puppet struct {
	*supervisor.Run
	id      string
	ctx     context.Context
	returns chan supervisor.Handler
}

func (w *world) puppet(r request) *puppet {
	w.Helper()
	return w.puppetIn(w.sup.Scope, r)
}

func (w *world) puppetIn(scope supervisor.Scope, r request) *puppet {
	w.Helper()
	p := &puppet{returns: make(chan supervisor.Handler)}
	started := make(chan struct{})
	p.id = w.must(scope.Go(w.ctx, r, func(ctx context.Context, run *supervisor.Run) (raw, error) {
		p.ctx, p.Run = ctx, run
		close(started)
		select {
		case last := <-p.returns:
			return last(ctx, run)
		case <-w.ctx.Done():
			return nil, nil
		}
	})).ID
	<-started
	synctest.Wait()
	return p
}

// finish makes the handler end as last does, and lets that take effect.
func (p *puppet) finish(last supervisor.Handler) {
	p.returns <- last
	synctest.Wait()
}

func (p *puppet) ask(ctx context.Context, state string, keys ...string) (join func() (inputs, error)) {
	return later(func() (inputs, error) { return p.Ask(ctx, questions(keys...), state) })
}

func questions(keys ...string) inputs {
	asked := inputs{}
	for _, key := range keys {
		asked[key] = raw(`{"ask":"why?"}`)
	}
	return asked
}

// interrupted checks that the handler's context has ended, and why.
func (w *world) interrupted(p *puppet, kind generated.FaultKind) {
	w.Helper()
	w.is(p.ctx.Err(), context.Canceled)
	w.isFault(context.Cause(p.ctx), kind)
}

func (w *world) isFault(err error, kind generated.FaultKind) {
	w.Helper()
	if fault, ok := errors.AsType[*supervisor.Fault](err); !ok || fault.Kind != kind {
		w.Fatalf("got the error %v, want a fault of kind %s", err, kind)
	}
}
