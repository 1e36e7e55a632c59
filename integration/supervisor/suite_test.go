package supervisor

import (
	"flag"
	"testing"

	"github.com/fsmkit/fsmkit/integration/internal/postgres"
	"github.com/fsmkit/fsmkit/internal/testkit/long"
	"github.com/fsmkit/fsmkit/internal/testkit/supervisortest"
)

var stressTasks = flag.Int("stress-tasks", 200, "how many tasks the stress tests run, up to 10000")

func backend(newDatabase func(testing.TB) database) supervisortest.Backend {
	return func(t *testing.T) supervisortest.Opener { return newDatabase(t).open }
}

func TestSQLiteSuite(t *testing.T) {
	t.Parallel()
	supervisortest.Run(t, backend(newSQLite))
}

func TestSQLiteSuiteOnAnEditedSpec(t *testing.T) {
	long.Only(t)
	t.Parallel()
	supervisortest.RunEdited(t, func(t *testing.T) supervisortest.Opener { return newSQLite(t).openEdited })
}

// The stress tests count the goroutines of the process, so they are not parallel.
func TestSQLiteStress(t *testing.T) {
	supervisortest.Stress(t, backend(newSQLite), *stressTasks)
}

func TestPostgresSuite(t *testing.T) {
	postgres.Require(t)
	t.Parallel()
	supervisortest.Run(t, backend(newPostgres))
}

func TestPostgresStress(t *testing.T) {
	supervisortest.Stress(t, backend(newPostgres), *stressTasks)
}
