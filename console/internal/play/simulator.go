// Package play is the simulator behind fsmplay.
//
// Guards are Go, so it compiles the spec's package together with package inspect into a
// program that plays a script. All that it remembers is that script: each action changes it,
// each save changes the program, and either way the whole script is played again.
package play

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/fsmkit/fsmkit/console/internal/inspect"
	"github.com/fsmkit/fsmkit/console/internal/pages"
	"github.com/fsmkit/fsmkit/gen"
)

// A Simulator is the page for one spec. Every tab shows the same simulation.
type Simulator struct {
	http.Handler
	compiler compiler
	// ctx ends the builds, which outlive the request that starts them.
	ctx    context.Context
	cancel context.CancelFunc
	builds sync.WaitGroup

	mu       sync.Mutex
	building bool
	// latest is of the files as they were last seen, and working the latest that could play the script.
	latest, working *build
	script          inspect.Script
	outcome         inspect.Outcome
	// edits counts the changes to the script, and built the builds.
	edits, built int
	// lastForm is the one that made the latest change.
	lastForm string
	proof    proofFile
}

// Open starts to compile the spec in a file, into the package that options describe. proof is
// empty, or a file with counterexamples, of which the first is played.
func Open(ctx context.Context, file, proof string, options gen.Options) (*Simulator, error) {
	if _, err := os.ReadFile(file); err != nil {
		return nil, err
	}
	if info, err := os.Stat(options.Dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a directory", options.Dir)
	}
	var proofs proofFile
	if proof != "" {
		proofs = readProof(proof)
	}
	if proofs.err != nil {
		return nil, proofs.err
	}
	temp, err := os.MkdirTemp("", "fsmplay")
	if err != nil {
		return nil, err
	}
	s := &Simulator{compiler: compiler{file, options, temp}, script: inspect.Script{Start: startTime()}, proof: proofs}
	s.Handler = pages.Handler(http.HandlerFunc(s.serve))
	s.ctx, s.cancel = context.WithCancel(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.keepCurrent()
	return s, nil
}

// Close stops a build, and removes all that were made.
func (s *Simulator) Close() {
	s.mu.Lock()
	s.cancel()
	s.mu.Unlock()
	s.builds.Wait()
	_ = os.RemoveAll(s.compiler.temp)
}

func startTime() time.Time { return time.Now().UTC().Truncate(time.Second) }

// keepCurrent starts a build if a file has changed. An open page asks often, so nothing else watches them.
func (s *Simulator) keepCurrent() {
	if s.proof.path != "" && s.proof.stamp != stamp(s.proof.path) {
		s.proof = readProof(s.proof.path)
		s.edits++
	}
	if s.building || s.ctx.Err() != nil || s.latest != nil && !s.latest.sources.changed() {
		return
	}
	s.building = true
	s.builds.Go(func() { s.adopt(s.compiler.build(s.ctx)) })
}

// adopt replays the script on a new build. If it cannot, the page goes on showing the last outcome.
func (s *Simulator) adopt(b *build) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.latest, s.building = b, false
	s.built++
	if b.program == "" {
		return
	}
	if found := s.proof.counterexamples(b.spec.Text); s.working == nil && len(found) > 0 {
		s.script = scriptOf(found[0])
	}
	outcome, err := b.play(s.ctx, s.script)
	if err != nil {
		b.failure = err.Error()
		b.program.remove()
		return
	}
	if s.working != nil {
		s.working.program.remove()
	}
	s.working, s.outcome = b, outcome
}

// stale reports whether the outcome is not that of the files.
func (s *Simulator) stale() bool { return s.working == nil || s.working != s.latest }

func (s *Simulator) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.keepCurrent()
	name := pages.Name(r)
	act, known := actions[name]
	switch {
	case !known && name != "":
		pages.Write(w, http.StatusNotFound, pages.Problem{Heading: "No such page", Text: "There is nothing at this address."})
	case !known || r.Method != http.MethodPost:
		// A refused form leaves the browser at its action's address, which it then fetches again.
		pages.Write(w, http.StatusOK, s.page())
	default:
		if err := s.take(r, act); err != nil {
			pages.Write(w, http.StatusUnprocessableEntity, s.refusedPage(name, r.PostForm, err))
		} else {
			pages.Redirect(w, "./")
		}
	}
}
