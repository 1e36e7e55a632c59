//go:build otherdrivers

package stores

import (
	_ "github.com/lib/pq"
	_ "github.com/mattn/go-sqlite3"
)

// These are behind a build tag because go-sqlite3 needs a C compiler, and a minute of it.
func init() { sqliteDriver, postgresDriver = "sqlite3", "postgres" }
