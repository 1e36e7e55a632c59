package store_test

import (
	"context"
	"testing"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storetest"
	_ "github.com/fsmkit/fsmkit/internal/testkit/seeded"
)

func memory(history bool) storetest.Backend {
	return storetest.Backend{NoHistory: !history, New: func(*testing.T) storetest.Opener {
		return func(_ context.Context, def *storetest.Definition, options storetest.Options) (storetest.Store, error) {
			return store.NewMemory(def, store.MemoryOptions{Policy: options.Policy, History: history, OnError: options.OnError}), nil
		}
	}}
}

func TestMemory(t *testing.T) { storetest.Run(t, memory(false)) }

func TestMemoryWithHistory(t *testing.T) { storetest.Run(t, memory(true)) }
