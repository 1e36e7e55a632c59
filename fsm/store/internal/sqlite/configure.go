package sqlite

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

// Configure implements [tables.Dialect].
func (d *Dialect) Configure(ctx context.Context) error {
	return d.retryWhileLocked(ctx, time.Now(), func() error {
		for _, step := range []func(context.Context) error{d.checkVersion, d.useLog, d.checkDurability, d.refuseSharedCache} {
			if err := step(ctx); err != nil {
				return err
			}
		}
		return d.pool.QueryRowContext(ctx, `PRAGMA busy_timeout`).Scan(&d.busyTimeout)
	})
}

func (d *Dialect) checkVersion(ctx context.Context) error {
	var version string
	if err := d.pool.QueryRowContext(ctx, `SELECT sqlite_version()`).Scan(&version); err != nil || isSafe(version) {
		return err
	}
	return fmt.Errorf("SQLite %s has the WAL-reset bug, which can corrupt a file that several connections write; "+
		"update the driver to one with SQLite 3.51.3 or later", version)
}

// isSafe reports whether a version of SQLite has the mend for the WAL-reset bug, which two older branches also got.
func isSafe(version string) bool {
	v := make([]int, 3)
	_, _ = fmt.Sscanf(version, "%d.%d.%d", &v[0], &v[1], &v[2]) // a missing part is zero
	return slices.Compare(v, []int{3, 51, 3}) >= 0 || v[0] == 3 && (v[1] == 50 && v[2] >= 7 || v[1] == 44 && v[2] >= 6)
}

// useLog turns on the write-ahead log, which is a lasting property of the file. Without it readers and
// the writer block each other, and a commit can fail for a lock after the move has been shown to the caller.
func (d *Dialect) useLog(ctx context.Context) error {
	var mode string
	if err := d.pool.QueryRowContext(ctx, `PRAGMA journal_mode = WAL`).Scan(&mode); err != nil || mode == "wal" {
		return err
	}
	return fmt.Errorf("the database cannot use a write-ahead log (its journal mode is %q); "+
		"give the driver the path of a file on a local disk, or use store.NewMemory for a store in memory", mode)
}

// checkDurability refuses synchronous=NORMAL, which some drivers set unasked. Nobody gets OFF by default.
func (d *Dialect) checkDurability(ctx context.Context) error {
	const normal = 1
	var level int
	if err := d.pool.QueryRowContext(ctx, `PRAGMA synchronous`).Scan(&level); err != nil || level != normal || d.relaxed {
		return err
	}
	return errors.New("its connections have synchronous=NORMAL, so a power failure can lose moves that were acknowledged; " +
		"set it to FULL in the DSN (_sync=FULL for go-sqlite3), or accept that with Options.AllowLostCommits")
}

// probing keeps two calls of refuseSharedCache from seeing each other's setting.
var probing sync.Mutex

// refuseSharedCache looks for a shared cache, in which connections lock each other
// out of single tables. SQLite does not say whether it has one, but a harmless setting
// of one connection's then shows in the other.
func (d *Dialect) refuseSharedCache(ctx context.Context) (err error) {
	if stats := d.pool.Stats(); stats.MaxOpenConnections > 0 && stats.MaxOpenConnections-stats.InUse < 2 {
		return nil // there may never be a second connection
	}
	probing.Lock()
	defer probing.Unlock()
	conn, err := d.pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	const setting, probe = `PRAGMA journal_size_limit`, 1<<40 + 1
	var original, seen int64
	if err := conn.QueryRowContext(ctx, setting).Scan(&original); err != nil {
		return err
	}
	defer func() {
		_, restoring := conn.ExecContext(context.WithoutCancel(ctx), fmt.Sprint(setting, "=", original))
		err = errors.Join(err, restoring)
	}()
	if _, err := conn.ExecContext(ctx, fmt.Sprint(setting, "=", int64(probe))); err != nil {
		return err
	}
	if err := d.pool.QueryRowContext(ctx, setting).Scan(&seen); err != nil || seen != probe {
		return err
	}
	return errors.New("its connections share a cache, and would lock each other out of tables; remove cache=shared from the DSN")
}
