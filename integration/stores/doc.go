// Package stores tests sqlstore on real databases: SQLite always, and
// PostgreSQL under scripts/with-postgres. It has only tests.
package stores
