package stores

import (
	"context"
	"database/sql"
	"errors"
	"testing"

	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/fsm/store/storetest"
	"github.com/fsmkit/fsmkit/integration/internal/postgres"
	_ "github.com/fsmkit/fsmkit/internal/testkit/seeded"
)

func TestSQLiteSuite(t *testing.T) {
	t.Parallel()
	storetest.Run(t, backend(newSQLite))
}

func TestPostgresSuite(t *testing.T) {
	postgres.Require(t)
	t.Parallel()
	storetest.Run(t, backend(newPostgres))
}

func backend(newDatabase func(testing.TB) database) storetest.Backend {
	return storetest.Backend{Shared: true, New: func(t *testing.T) storetest.Opener {
		d := newDatabase(t).unsynced()
		return func(ctx context.Context, def *storetest.Definition, options storetest.Options) (storetest.Store, error) {
			db, err := sql.Open(d.Driver, d.DSN)
			if err != nil {
				return nil, err
			}
			db.SetMaxIdleConns(8)
			s, err := sqlstore.Open(ctx, db, d.Dialect, def, sqlstore.Options{Policy: options.Policy, OnError: options.OnError})
			if err != nil {
				return nil, errors.Join(err, db.Close())
			}
			return withPool{s, db}, nil
		}
	}}
}

// withPool is a store that closes its pool too.
type withPool struct {
	storetest.Store
	db *sql.DB
}

func (s withPool) Close() error { return errors.Join(s.Store.Close(), s.db.Close()) }
