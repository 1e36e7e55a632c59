package core

import (
	"context"

	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
)

// Details is what the console shows beyond the results of Get and Records. It travels in
// their context, so that it also comes through a user's wrapper of a store.
type Details struct {
	// Corrupt is the stored text of an entry that does not decode.
	Corrupt string
	// Records has those of a page, by version.
	Records map[uint64]RecordDetail
}

// A RecordDetail is the rest of one record.
type RecordDetail struct {
	Held  bool
	Steps []backend.Step
	// Before and After are the JSON on either side of an override, if both are known.
	Before, After string
}

type detailsKey struct{}

// WithDetails returns a context for one call, and the details that the call fills in.
func WithDetails(ctx context.Context) (context.Context, *Details) {
	details := &Details{Records: map[uint64]RecordDetail{}}
	return context.WithValue(ctx, detailsKey{}, details), details
}

func tellCorrupt(ctx context.Context, entry *backend.Entry) {
	if details, ok := ctx.Value(detailsKey{}).(*Details); ok {
		details.Corrupt = entry.Stored.Value
	}
}

func tellRecords(ctx context.Context, records []backend.Record) {
	details, ok := ctx.Value(detailsKey{}).(*Details)
	if !ok {
		return
	}
	for i, record := range records {
		note, _ := noteOf(&records[i]) // the call fails for one that does not decode
		detail := RecordDetail{Held: note.Held, Steps: note.Steps}
		if note.Replaced != nil {
			detail.Before, detail.After = string(note.Replaced), record.Args
		}
		details.Records[record.Version] = detail
	}
}
