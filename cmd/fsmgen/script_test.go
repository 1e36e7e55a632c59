package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/fsmkit/fsmkit/internal/testkit/long"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"fsmgen": main})
}

// TestScripts runs testdata/script. Beside testscript's own commands there are:
//
//	exits N PROGRAM ARGS...   run a program, and want that exit code
//	exec-from FILE ARGS...    run the program whose path is in a file
//	module                    make the current directory a module that uses this checkout
func TestScripts(t *testing.T) {
	shared := []string{"GOCACHE", "GOMODCACHE", "GOFLAGS", "GOTOOLCHAIN", "GOPROXY"}
	values, err := exec.Command("go", append([]string{"env"}, shared...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			for i, value := range strings.Split(string(values), "\n")[:len(shared)] {
				env.Setenv(shared[i], strings.TrimSpace(value))
			}
			env.Setenv("GOGC", os.Getenv("GOGC"))
			env.Setenv("USUAL_GOPROXY", env.Getenv("GOPROXY"))
			env.Setenv("GOPROXY", "off")
			// A program built with -race otherwise sleeps for a second as it exits.
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Condition: func(condition string) (bool, error) {
			switch condition {
			case "cgo":
				enabled, err := exec.Command("go", "env", "CGO_ENABLED").Output()
				return strings.HasPrefix(string(enabled), "1"), err
			case "long":
				return long.Wanted(), nil
			}
			return false, fmt.Errorf("unknown condition %q", condition)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits,
			"exec-from": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(ts.Exec(strings.TrimSpace(ts.ReadFile(args[0])), args[1:]...))
			},
			"module": func(ts *testscript.TestScript, _ bool, _ []string) {
				ts.Check(scratch.Init(ts.MkAbs(".")))
			},
		},
	})
}

func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits N PROGRAM ARGS...")
	}
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}
