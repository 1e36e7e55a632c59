package play

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/fsmkit/fsmkit/console/internal/inspect"
)

const (
	// playTimeout ends a helper that never returns.
	playTimeout = 10 * time.Second
	// longestOutput is how many bytes of what a command prints are shown.
	longestOutput = 8 << 10
)

// A program is the path of an executable that runs [inspect.Main], in a directory of its own.
type program string

func (p program) remove() { _ = os.RemoveAll(filepath.Dir(string(p))) }

func (p program) play(ctx context.Context, script inspect.Script) (outcome inspect.Outcome, err error) {
	ctx, cancel := context.WithTimeout(ctx, playTimeout)
	defer cancel()
	input, err := json.Marshal(script)
	if err != nil {
		return outcome, err
	}
	file := string(p) + ".json"
	defer os.Remove(file)
	cmd := exec.CommandContext(ctx, string(p), file)
	var printed head
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = bytes.NewReader(input), &printed, &printed, time.Second
	if err := cmd.Run(); ctx.Err() != nil {
		return outcome, fmt.Errorf("the package's code did not return within %v\n%s", playTimeout, printed)
	} else if err != nil {
		return outcome, fmt.Errorf("the package's code failed: %w\n%s", err, printed)
	}
	output, err := os.ReadFile(file)
	if err != nil {
		return outcome, fmt.Errorf("the package's code ended the program\n%s", printed)
	}
	return outcome, json.Unmarshal(output, &outcome)
}

// A head keeps the start of what is written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), longestOutput-len(*h))]...)
	return len(p), nil
}
