package pgxstore

import (
	"context"
	"database/sql"
	"errors"
	"sync"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
	"github.com/fsmkit/fsmkit/fsm/store/internal/tables"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
)

// Open is [sqlstore.Open] on a pool. Close the store before the pool.
//
// Unless they have [sqlstore.Options.NoListen], the stores on one pool share one more connection, on which they
// listen. It does not count against the pool's limit.
func Open[M fsm.Machine[S], S fsm.State, E fsm.Event](ctx context.Context, pool *pgxpool.Pool, def *fsm.Definition[M, S, E], options sqlstore.Options) (*sqlstore.Store[M, S, E], error) {
	shared, paused := share(poolUse{pool, !options.NoListen}), options.Paused
	options.Paused = true // or else a timeout might fire with nobody to tell of it
	s, err := sqlstore.Open(ctx, shared.db, sqlstore.PostgreSQL, def, options)
	if err != nil {
		shared.release()
		return nil, err
	}
	if err := shared.connect(ctx, core.Of(s)); err != nil {
		defer shared.release()
		return nil, errors.Join(err, s.Close())
	}
	if !paused {
		s.Start()
	}
	return s, nil
}

// A poolUse is a pool, and whether it may be listened on.
type poolUse struct {
	pool   *pgxpool.Pool
	listen bool
}

// A sharedPool is what the stores that use one pool alike have in common.
type sharedPool struct {
	poolUse
	// db is the same for all, which is how riverwork knows that they are on one database.
	db       *sql.DB
	listener listener
	// users counts the stores. The mutex of sharedPools guards it.
	users int
}

var sharedPools = struct {
	sync.Mutex
	byUse map[poolUse]*sharedPool
}{byUse: map[poolUse]*sharedPool{}}

// share must be followed by release.
func share(use poolUse) *sharedPool {
	sharedPools.Lock()
	defer sharedPools.Unlock()
	shared := sharedPools.byUse[use]
	if shared == nil {
		shared = &sharedPool{poolUse: use, db: openDB(use), listener: listener{pool: use.pool}}
		sharedPools.byUse[use] = shared
	}
	shared.users++
	return shared
}

func (p *sharedPool) release() {
	sharedPools.Lock()
	p.users--
	unused := p.users == 0
	if unused {
		delete(sharedPools.byUse, p.poolUse)
	}
	sharedPools.Unlock()
	if unused {
		p.listener.stop()
		_ = p.db.Close() // it has no connection of its own to close
	}
}

// connect has a store tell others of its commits and, if it may listen, hear of theirs. Closing the store
// then ends that, and releases p.
func (p *sharedPool) connect(ctx context.Context, c *core.Store) error {
	t := c.Backend().(*tables.Tables)
	var schema string
	if err := p.pool.QueryRow(ctx, `SELECT current_schema()`).Scan(&schema); err != nil {
		return err
	}
	m := newMember(c, schema+"."+t.Table)
	m.work.Go(func() { m.notifyOthers(p.pool) })
	if p.listen {
		m.work.Go(m.nudgeStore)
		p.listener.add(m)
	}
	c.AfterClose(func() {
		p.listener.remove(m)
		close(m.closed)
		m.work.Wait()
		p.release()
	})
	return nil
}
