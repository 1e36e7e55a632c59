package postgres

import (
	"bufio"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// notInstalled is the exit status of scripts/with-postgres when it finds no
// server programs.
const notInstalled = 69

// A Cluster is a server that belongs to one test, which may stop it.
type Cluster struct {
	// DSN is its address.
	DSN     string
	control string
}

// StartCluster starts a throwaway server, never the one that
// FSMKIT_POSTGRES_DSN names, and removes it when the test ends. It skips the
// test if [Require] does, or if the server's programs are not installed and
// FSMKIT_REQUIRE_TOOLS is not set.
func StartCluster(t testing.TB) *Cluster {
	t.Helper()
	Require(t)
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		t.Fatalf("finding the module: %v", err)
	}
	script := filepath.Join(filepath.Dir(strings.TrimSpace(string(module))), "..", "scripts", "with-postgres")
	// The cluster lasts until the pipe closes, so also if this process dies.
	cmd := exec.Command(script, "sh", "-c", `echo "$FSMKIT_POSTGRES_DSN $FSMKIT_POSTGRES_CTL"; cat`)
	cmd.Env = append(os.Environ(), dsnVariable+"=")
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	// These fail only for a command that has pipes already, or has started.
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	dsn, control, started := strings.Cut(strings.TrimSpace(line), " ")
	if !started {
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != notInstalled || os.Getenv("FSMKIT_REQUIRE_TOOLS") != "" {
			t.Fatalf("starting a cluster: %v\n%s", err, &stderr)
		}
		t.Skip(stderr.String())
	}
	t.Cleanup(func() {
		_ = stdin.Close()
		if err := cmd.Wait(); err != nil {
			t.Errorf("removing the cluster: %v\n%s", err, &stderr)
		}
	})
	return &Cluster{DSN: dsn, control: control}
}

// Crash stops the server with no checkpoint, and starts it again. It returns
// once the server has recovered from its log.
func (c *Cluster) Crash(t testing.TB) {
	t.Helper()
	if output, err := exec.Command(c.control, "restart", "--mode=immediate").CombinedOutput(); err != nil {
		t.Fatalf("restarting the cluster: %v\n%s", err, output)
	}
}
