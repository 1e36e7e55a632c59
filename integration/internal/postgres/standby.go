package postgres

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// follow replaces the data of the cluster whose pg_ctl is $1, and whose directory is $2, with a copy of the server at $3.
const follow = `
	"$1" stop --mode=immediate
	cd "$2"
	pg_basebackup --dbname="$3" --pgdata=copy --write-recovery-conf --checkpoint=fast --no-sync
	cp data/postgresql.conf copy/
	chown -R --reference=data copy
	rm -r data
	mv copy data
	"$1" start`

// StartStandby starts a hot standby of the cluster, and removes it when the test ends.
func (c *Cluster) StartStandby(t testing.TB) *Cluster {
	t.Helper()
	standby := StartCluster(t)
	directory := filepath.Join(filepath.Dir(standby.control), "server")
	if output, err := exec.Command("sh", "-ec", follow, "sh", standby.control, directory, c.DSN).CombinedOutput(); err != nil {
		t.Fatalf("starting a standby: %v\n%s", err, output)
	}
	return standby
}
