package storeimpl

import (
	"context"

	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
)

// A RecordDetail says whether a record's event was held, and has the steps of its move or the two sides of an override.
type RecordDetail = core.RecordDetail

// WithDetails returns a context for one call of Get or Records, and what that call tells besides its result.
func WithDetails(ctx context.Context) (context.Context, *core.Details) { return core.WithDetails(ctx) }
