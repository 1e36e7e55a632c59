package supervisor

import (
	"context"
	"database/sql"
	"encoding/json"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/integration/internal/postgres"
	"github.com/fsmkit/fsmkit/internal/testkit/long"
	"github.com/fsmkit/fsmkit/supervisor"
)

// The site's own replica has a direct connection, and would fault any task whose lease ran out.
func TestPostgresLeasesOutlastSilentConnections(t *testing.T) {
	long.Only(t)
	t.Parallel()
	s := newSite(t, newPostgres(t))
	s.join()
	proxy := postgres.NewProxy(t, s.database.DSN)
	db, err := sql.Open(postgres.Driver, proxy.DSN)
	s.is(err, nil)
	defer db.Close()
	db.SetMaxIdleConns(20)
	var silences atomic.Int64
	proxied, err := sqlstore.Open(s.ctx, db, sqlstore.PostgreSQL, generated.TaskMachine, sqlstore.Options{
		HoldTimeout: 2 * time.Second,
		OnError: func(_ context.Context, err error) {
			if strings.Contains(err.Error(), "did not answer") {
				silences.Add(1)
			}
		},
	})
	s.is(err, nil)
	defer proxied.Close()
	sup := supervisor.New(supervisor.Options{Store: proxied, Lease: 3 * brief, OnError: func(_ context.Context, err error) { t.Error(err) }})
	defer sup.Close()

	finish := make(chan struct{})
	handles := make([]string, 16)
	for i := range handles {
		handles[i] = s.must(sup.In(namespace).Go(s.ctx, action("wait"), func(ctx context.Context, _ *supervisor.Run) (json.RawMessage, error) {
			select {
			case <-finish:
				return json.RawMessage(`"done"`), nil
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		})).Handle()
	}
	for _, handle := range handles {
		s.until(handle, func(task supervisor.Task) bool { return task.State == generated.TaskStateInReply })
	}
	for range 3 {
		heard := silences.Load()
		proxy.GoSilent()
		// Only a renewal moves these tasks, and one from after this moment has come through a new connection.
		wentSilent := time.Now()
		for _, handle := range handles {
			renewed := s.until(handle, func(task supervisor.Task) bool { return task.Updated.After(wentSilent) })
			same(s, renewed.State, generated.TaskStateInReply)
		}
		for silences.Load() == heard {
			s.is(s.ctx.Err(), nil)
			time.Sleep(10 * time.Millisecond)
		}
	}
	close(finish)
	for _, handle := range handles {
		same(s, s.finished(handle).State, generated.TaskStateCompleted)
	}
}
