package backend

import (
	"context"
	"errors"
)

// A FeedReader goes through the changes that a [Database] has kept.
type FeedReader interface {
	// Read returns some of the committed changes that it has not returned yet, without waiting for any.
	// more means that another call is worth making at once. After a failure it can be called again.
	Read(ctx context.Context) (changes []KeptChange, more bool, err error)
}

// A KeptChange is a change as the feed has it.
type KeptChange struct {
	Key  Key
	Kind Kind
	// JSON is the form of the machine after it. It is empty for a removal.
	JSON   string
	Record Record
	// Cursor is where a reader is once it has had this change.
	Cursor string
}

// ErrCursorExpired is sqlstore.ErrCursorExpired.
var ErrCursorExpired = errors.New("sqlstore: the feed cannot go on from the cursor")
