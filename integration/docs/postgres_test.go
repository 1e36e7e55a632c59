package docs_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/fsmkit/fsmkit/integration/internal/postgres"
	"github.com/fsmkit/fsmkit/integration/internal/tools"
)

// onPostgres is the walkthrough that needs a server of its own, since it makes a role.
const onPostgres = "docs/how-to/pgx.md"

func TestPostgresWalkthrough(t *testing.T) {
	postgres.Require(t)
	for _, program := range []string{"psql", "sqlc", "goose"} {
		tools.Need(t, program, "install it as .ci/run does")
	}
	server, err := pgconn.ParseConfig(postgres.StartCluster(t).DSN)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PGHOST", server.Host)
	t.Setenv("PGPORT", strconv.Itoa(int(server.Port)))
	t.Setenv("PGUSER", server.User)
	follow(t, t.TempDir(), slices.Concat(blocks(t, howToSetUp), blocks(t, onPostgres)))
}
