package prove

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmtest/proveimpl/script"
)

// A Program is the output package with its generated code, built to play scripts. It is built as
// a test, since that works for a main package too, and nothing in the package's directory changes.
type Program struct {
	stop context.CancelFunc
	// built is closed once err says how the build went.
	built chan struct{}
	err   error
	temp  string
}

// Build starts to build the package in dir, with some files added or replaced, by their names.
func Build(ctx context.Context, dir string, goFlags []string, files map[string][]byte) (*Program, error) {
	temp, err := os.MkdirTemp("", "fsmgen-prove-")
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	p := &Program{stop: stop, built: make(chan struct{}), temp: temp}
	go func() {
		defer close(p.built)
		p.err = p.build(ctx, dir, goFlags, files)
	}()
	return p, nil
}

// Close ends the build, and removes the program.
func (p *Program) Close() error {
	p.stop()
	<-p.built
	return os.RemoveAll(p.temp)
}

func (p *Program) path() string { return filepath.Join(p.temp, "machines.exe") }

func (p *Program) build(ctx context.Context, dir string, goFlags []string, files map[string][]byte) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	overlay, err := p.writeOverlay(dir, files)
	if err != nil {
		return err
	}
	// The directory need not exist, so the go command runs in the nearest one that does.
	existing := dir
	for _, err := os.Stat(existing); err != nil && existing != filepath.Dir(existing); _, err = os.Stat(existing) {
		existing = filepath.Dir(existing)
	}
	pattern := "." + filepath.ToSlash(strings.TrimPrefix(dir, existing))
	args := append([]string{"test", "-c", "-vet=off", "-gcflags=-N -l -dwarf=false", "-ldflags=-s", "-overlay", overlay, "-o", p.path()}, goFlags...)
	cmd := exec.CommandContext(ctx, "go", append(args, pattern)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = existing, append(os.Environ(), "GOTMPDIR="+p.temp), time.Second
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("the generated code cannot be run, since its package does not build: %s", cmp.Or(strings.Join(strings.Fields(string(out)), " "), err.Error()))
	}
	return nil
}

// writeOverlay returns the path of a file that makes the go command see files in dir, and none of the tests there.
func (p *Program) writeOverlay(dir string, files map[string][]byte) (string, error) {
	replaced := map[string]string{}
	entries, _ := os.ReadDir(dir) // The directory need not exist.
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), "_test.go") {
			replaced[filepath.Join(dir, entry.Name())] = ""
		}
	}
	for name, content := range files {
		replaced[filepath.Join(dir, name)] = filepath.Join(p.temp, name)
		if err := os.WriteFile(filepath.Join(p.temp, name), content, 0o600); err != nil {
			return "", err
		}
	}
	overlay, err := json.Marshal(struct{ Replace map[string]string }{replaced})
	path := filepath.Join(p.temp, "overlay.json")
	return path, errors.Join(err, os.WriteFile(path, overlay, 0o600))
}

// A player is the running program, asked about one machine.
type player struct {
	// ctx is the life of the process, which starts when it is first needed.
	ctx     context.Context
	program *Program
	machine string
	cmd     *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
	// err is why it cannot play.
	err error
}

func (p *Program) player(ctx context.Context, machine string) *player {
	return &player{ctx: ctx, program: p, machine: machine}
}

func (p *player) start() error {
	select {
	case <-p.ctx.Done():
		return errors.New(timeRanOut + " while the package was being built")
	case <-p.program.built:
	}
	if p.program.err != nil {
		return p.program.err
	}
	p.cmd = exec.CommandContext(p.ctx, p.program.path())
	p.cmd.Dir = p.program.temp
	in, inErr := p.cmd.StdinPipe()
	out, outErr := p.cmd.StdoutPipe()
	p.cmd.Stderr, p.in, p.out = p.cmd.Stdout, in, bufio.NewReader(out)
	return errors.Join(inErr, outErr, p.cmd.Start())
}

// play returns nil if the program cannot run, or has ended.
func (p *player) play(played script.Script, walks int) *script.Outcome {
	if p.cmd == nil && p.err == nil {
		p.err = p.start()
	}
	if p.err != nil {
		return nil
	}
	// If it has ended, what it last printed says more than the error of this write.
	_ = json.NewEncoder(p.in).Encode(script.Request{Machine: p.machine, Script: played, Walks: walks})
	var firstWords []byte
	for {
		line, err := p.out.ReadBytes('\n')
		if _, answer, found := bytes.Cut(line, []byte(script.Marker)); found && err == nil {
			var seen script.Outcome
			p.err = json.Unmarshal(answer, &seen)
			if p.err != nil {
				return nil
			}
			return &seen
		}
		if len(firstWords) == 0 {
			firstWords = bytes.TrimSpace(line)
		}
		if err != nil {
			if p.ctx.Err() == nil {
				p.err = fmt.Errorf("the program that runs the generated code has ended: %s", firstWords)
			}
			return nil
		}
	}
}

func (p *player) close() {
	if p.cmd != nil && p.cmd.Process != nil {
		_ = p.cmd.Process.Kill() // It may have ended already.
		_ = p.cmd.Wait()
	}
}
