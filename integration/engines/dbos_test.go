package engines

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	_ "github.com/dbos-inc/dbos-transact-golang/dbos/driver/sqlite"
	"github.com/jackc/pgx/v5/pgxpool"
)

func workflow(ctx dbos.Context, _ string) (sum int, err error) {
	for range steps {
		result, err := dbos.RunAsStep(ctx, func(context.Context) (int, error) { return 1, nil })
		if err != nil {
			return 0, err
		}
		sum += result
	}
	return sum, nil
}

func dbosOnPostgres(b *testing.B) dbos.Config {
	schema, config := newSchema(b)
	return dbos.Config{SystemDBPool: must(pgxpool.NewWithConfig(b.Context(), config)), DatabaseSchema: schema}
}

func dbosOnSQLite(b *testing.B) dbos.Config {
	return dbos.Config{DatabaseURL: "sqlite:" + filepath.Join(b.TempDir(), "dbos.db")}
}

func launch(b *testing.B, config dbos.Config) dbos.Context {
	config.AppName, config.Logger = "bench", quiet
	ctx := must(dbos.NewContext(context.Background(), config))
	dbos.RegisterWorkflow(ctx, workflow)
	check(dbos.Launch(ctx))
	b.Cleanup(func() { check(dbos.Shutdown(ctx, time.Minute)) })
	return ctx
}

func dbosHere(newConfig func(*testing.B) dbos.Config) func(*testing.B) contender {
	return func(b *testing.B) contender {
		ctx := launch(b, newConfig(b))
		return func(id string) int {
			return must(must(dbos.RunWorkflow(ctx, workflow, "", dbos.WithWorkflowID(id))).GetResult())
		}
	}
}

// dbosElsewhere puts each run on a queue, which is how DBOS hands one to whichever process works it.
func dbosElsewhere(b *testing.B) contender {
	ctx := launch(b, dbosOnPostgres(b))
	queue := must(dbos.RegisterQueue(ctx, "runs"))
	return func(id string) int {
		return must(must(dbos.RunWorkflow(ctx, workflow, "", dbos.WithWorkflowID(id), dbos.WithQueue(queue))).GetResult())
	}
}
