package tables

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
)

// settings is what all processes share, whatever their own options. Its JSON form is stored in the schema's
// row. Every transaction reads the revision of that with its entries, so none writes by stale settings.
type settings struct {
	revision int64
	// Specs are those that the tables have been opened with.
	Specs []knownSpec `json:"specs,omitzero"`
	// KeepChanges, unless zero, is how long the feed keeps a change.
	KeepChanges time.Duration `json:"keep_changes,omitzero"`
	Jobs        []Job         `json:"jobs,omitzero"`
	// Converting means that some rows from an earlier version of the tables have no visits yet.
	Converting bool `json:"converting,omitzero"`
	// Converted is when that ended, until the first jobs are declared.
	Converted backend.Micros `json:"converted,omitzero"`
}

func (t *Tables) readSettings(read reader) (*settings, error) {
	s := new(settings)
	var text []byte
	if err := read("readSettings", into(&s.revision, &text)); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(text, s); err != nil {
		return nil, fmt.Errorf("sqlstore: the settings in table %s_schema: %w", t.Table, err)
	}
	return s, nil
}

// latestSettings reads the settings if they have changed.
func (t *Tables) latestSettings(ctx context.Context) (*settings, error) {
	known, read := t.settings.Load(), t.outside(ctx)
	var revision int64
	if err := read("readRevision", into(&revision)); err != nil || revision == known.revision {
		return known, err
	}
	latest, err := t.readSettings(read)
	if err == nil {
		t.settings.Store(latest)
	}
	return latest, err
}

// currentSettings returns the settings that the transaction has to write by. They know this spec, even if
// the connection could only read when the store was opened.
func (x *tx) currentSettings() (*settings, error) {
	known := x.settings.Load()
	if known.revision != x.revision {
		var err error
		if known, err = x.readSettings(x.query); err != nil {
			return nil, err
		}
		if x.mode.Outer == nil { // what another's transaction sees may be stale, or be rolled back
			x.settings.Store(known)
		}
	}
	if known.find(x.spec) != nil {
		return known, nil
	}
	return known, x.rewriteSettings(func(s *settings) { x.addSpec(s, false) })
}

// changeSettings applies change, which may be called more than once. It writes nothing if that changes
// nothing. A connection that may not write leaves it to one that may, since it moves no machine either.
func (t *Tables) changeSettings(ctx context.Context, change func(*settings)) error {
	trial, err := t.readSettings(t.outside(ctx))
	if err != nil {
		return err
	}
	before := jsonText(trial)
	change(trial)
	if jsonText(trial) != before {
		err = t.unlessReadOnly(t.transact(ctx, backend.Mode{}, func(x *tx) error { return x.rewriteSettings(change) }))
	}
	if err == nil {
		_, err = t.latestSettings(ctx)
	}
	return err
}

func (t *Tables) unlessReadOnly(err error) error {
	if err != nil && t.Dialect.Classify(err) == ReadOnly {
		return nil
	}
	return err
}

func (x *tx) rewriteSettings(change func(*settings)) error {
	if err := x.query("lockSchemaRow", into(new(bool))); err != nil {
		return err
	}
	s, err := x.readSettings(x.query)
	if err != nil {
		return err
	}
	change(s)
	x.wrote = true
	return x.query("writeSettings", nil, jsonText(s))
}

func (s *settings) find(spec int64) *knownSpec {
	if i := slices.IndexFunc(s.Specs, func(k knownSpec) bool { return k.Spec == spec }); i >= 0 {
		return &s.Specs[i]
	}
	return nil
}
