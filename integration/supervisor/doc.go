// Package supervisor tests the supervisor on SQLite and PostgreSQL: the suite
// that it passes in memory, and then real processes that are killed and
// restarted. It has only tests, and nothing imports it.
package supervisor
