package stores

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/indexed"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
)

// workerVariable holds a job, and makes the test binary a worker process.
const workerVariable = "FSMKIT_STORE_WORKER"

func TestMain(m *testing.M) {
	if text := os.Getenv(workerVariable); text != "" {
		if err := work(text); err != nil {
			log.Fatal(err)
		}
		return
	}
	m.Run()
}

// A job is what a worker process is to do.
type job struct {
	Database database
	// Number is unique to the process, and seeds its choices.
	Number int
	// Outages is whether to carry on when the database fails.
	Outages bool
	// Upgrade is whether to run an Upgrade in place of writing.
	Upgrade bool
}

// A fact is one line of a worker's output: a write that the store acknowledged,
// or a move that it told a hook of.
type fact struct {
	Hook    bool
	Key     store.Key
	Version uint64
	// Event is empty for a creation.
	Event, Token string
}

func factOf(key store.Key, version uint64, event order.OrderEvent) fact {
	add, _ := event.(order.OrderEventAdd)
	return fact{Key: key, Version: version, Event: event.EventName(), Token: add.Token}
}

// tell writes the line in one call, so a kill leaves it whole or unwritten.
func (f fact) tell() { _ = json.NewEncoder(os.Stdout).Encode(f) }

const (
	writersPerWorker = 8
	hold             = 5 * time.Millisecond
	// Workers create entries in timedNamespace that only a timeout moves, and
	// entries in churnNamespace that evict each other.
	timedNamespace = "timed"
	churnNamespace = "churn"
	churnCapacity  = 5
)

// contended are the entries that all workers move.
var contended = []store.Key{key("a"), key("b"), key("c"), key("d"), key("e"), key("f")}

// work writes until its standard input is closed.
func work(text string) error {
	var j job
	if err := json.Unmarshal([]byte(text), &j); err != nil {
		return err
	}
	ctx := context.Background()
	db, err := sql.Open(j.Database.Driver, j.Database.DSN)
	if err != nil {
		return err
	}
	defer db.Close()
	if j.Upgrade {
		return upgradeAndTell(ctx, db, j.Database.Dialect)
	}
	db.SetMaxIdleConns(writersPerWorker + 2)
	s, err := sqlstore.Open(ctx, db, j.Database.Dialect, order.OrderMachine, sqlstore.Options{
		Paused:       true,
		PollInterval: 10 * time.Millisecond,
		OnError:      func(_ context.Context, err error) { j.survive(err) },
	})
	if err != nil {
		return err
	}
	s.OnMove(func(_ context.Context, key store.Key, move order.OrderMove) {
		f := factOf(key, move.After.Version(), move.Event)
		f.Hook = true
		f.tell()
	})
	s.Start()

	var stop atomic.Bool
	var writers sync.WaitGroup
	for i := range writersPerWorker {
		writers.Go(func() {
			random := rand.New(rand.NewPCG(uint64(j.Number), uint64(i)))
			for n := 0; !stop.Load(); n++ {
				j.survive(write(ctx, s, random, fmt.Sprintf("%d.%d.%d", j.Number, i, n), n))
			}
		})
	}
	_, _ = io.Copy(io.Discard, os.Stdin)
	stop.Store(true)
	writers.Wait()
	return errors.Join(awaitTimeouts(ctx, s), s.Close())
}

// survive ends the process on an error that its job gives no cause for.
func (j job) survive(err error) {
	switch {
	case err == nil, errors.Is(err, fsm.ErrIllegal), errors.Is(err, store.ErrDuplicate):
	case !j.Outages, errors.Is(err, store.ErrCorrupt), errors.Is(err, store.ErrFull):
		log.Fatal(err)
	default:
		time.Sleep(10 * time.Millisecond)
	}
}

// write does one random thing. token is unique to it, and n counts its writer's.
func write(ctx context.Context, s *orders, random *rand.Rand, token string, n int) error {
	var event order.OrderEvent = order.OrderEventAdd{Token: token}
	switch random.IntN(10) {
	case 0:
		return createAndTell(ctx, s, store.Key{Namespace: timedNamespace, ID: token}, order.OrderData{TTL: hold})
	case 1:
		paid, err := order.RestoreOrder(order.OrderStatePaid, 0, order.OrderData{})
		if err != nil {
			return err
		}
		return errOf(s.CreateWith(ctx, store.Key{Namespace: churnNamespace, ID: token}, paid, store.Policy{NamespaceCapacity: churnCapacity}))
	case 2, 3:
		event = order.OrderEventReserve{}
	case 4, 5: // every writer of every process sends these
		id := fmt.Sprint("request ", n/4)
		if _, err := s.FireWith(ctx, contended[0], order.OrderEventAdd{Token: id}, store.FireOptions{ID: id}); !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	target := contended[random.IntN(len(contended))]
	entry, err := s.Fire(ctx, target, event)
	if errors.Is(err, store.ErrNotFound) {
		return createAndTell(ctx, s, target, order.OrderData{Hold: hold})
	}
	if err == nil {
		factOf(target, entry.Machine.Version(), event).tell()
	}
	return err
}

func createAndTell(ctx context.Context, s *orders, key store.Key, data order.OrderData) error {
	m, err := order.NewOrder(data)
	if err == nil {
		_, err = s.Create(ctx, key, m)
	}
	if err == nil {
		fact{Key: key}.tell()
	}
	return err
}

// awaitTimeouts waits until no clock runs. It only lists, which fires nothing,
// so the timeouts have to fire by themselves.
func awaitTimeouts(ctx context.Context, s *orders) error {
	ctx, cancel := context.WithTimeout(ctx, longWait)
	defer cancel()
	for _, query := range []store.Query[order.OrderState]{
		{AllNamespaces: true, States: []order.OrderState{order.OrderStateHeld}},
		{Namespace: timedNamespace, States: []order.OrderState{order.OrderStateOpen}},
	} {
		for {
			page, err := s.List(ctx, query)
			if err != nil {
				return fmt.Errorf("waiting for the timeouts: %w", err)
			}
			if len(page.Entries) == 0 {
				break
			}
			time.Sleep(hold)
		}
	}
	return nil
}

// upgradeAndTell is the work of a process that tells of each batch of an Upgrade.
func upgradeAndTell(ctx context.Context, db *sql.DB, dialect sqlstore.Dialect) error {
	s, err := sqlstore.Open(ctx, db, dialect, indexed.OrderMachine, sqlstore.Options{Paused: true})
	if err != nil {
		return err
	}
	defer s.Close()
	return errOf(s.Upgrade(ctx, sqlstore.UpgradeOptions{Progress: func(sqlstore.UpgradeReport) { fact{}.tell() }}))
}
