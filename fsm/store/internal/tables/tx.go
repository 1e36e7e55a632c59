package tables

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
)

// A tx implements [backend.Tx]. As a part of another's transaction, it runs under a savepoint, so
// that its failure leaves that one as it was, and usable.
type tx struct {
	*Tables
	conn   Conn
	mode   backend.Mode
	within *txContext
	// revision is that of the settings, as the transaction has seen it.
	revision int64
	// wrote is whether there is anything to commit, and committed whether that has been done.
	wrote, committed bool
	// ranCode means that code of the user's may have run, so that it cannot simply be tried again.
	ranCode bool
	// carried is the follower's statement, if it has one.
	carried *backend.Statement
}

// Begin implements [backend.Backend].
func (t *Tables) Begin(ctx context.Context, mode backend.Mode) (backend.Tx, error) {
	x, err := t.begin(ctx, mode)
	if err != nil {
		return nil, err
	}
	return x, nil
}

func (t *Tables) begin(ctx context.Context, mode backend.Mode) (_ *tx, err error) {
	outer := mode.Outer
	if outer != nil && outer.Lost != nil {
		return nil, outer.Lost
	}
	x := &tx{Tables: t, mode: mode, within: newTxContext(ctx, false)}
	x.conn, err = t.Dialect.Begin(x.within.ctx, mode)
	if err == nil && outer != nil {
		err = x.control("savepoint")
	} else {
		err = t.failure(err)
	}
	if err == nil {
		return x, nil
	}
	defer x.within.release()
	if outer == nil || errors.Is(err, sql.ErrTxDone) || x.conn == nil && errors.Is(err, backend.ErrConflict) {
		return nil, x.within.explain(err)
	}
	return nil, lose(outer, err)
}

// transact commits what f does.
func (t *Tables) transact(ctx context.Context, mode backend.Mode, f func(*tx) error) error {
	for {
		x, err := t.begin(ctx, mode)
		if err != nil {
			return err
		}
		err = f(x)
		if err == nil {
			err = x.commit(func() {})
		}
		err = x.End(err)
		if !errors.Is(err, backend.ErrLocked) {
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// lose ends a caller's transaction. Were it left open after SQLite has rolled it back,
// each of the caller's later statements would commit by itself.
func lose(outer *backend.Outer, cause error) error {
	if outer.Lost == nil {
		_ = outer.SQL.Rollback() // it fails if the database has done so already
		outer.Lost = fmt.Errorf("sqlstore: the whole transaction is lost: %w (%w)", cause, sql.ErrTxDone)
	}
	return outer.Lost
}

// query is the transaction's [reader].
func (x *tx) query(name string, each Each, args ...any) error {
	return x.failure(x.conn.Query(x.within.ctx, name, args, each))
}

func (x *tx) forRows(each Each, statements ...Rows) error {
	statements = slices.DeleteFunc(statements, func(r Rows) bool { return len(r.Values) == 0 })
	if len(statements) == 0 {
		return nil
	}
	return x.failure(x.conn.ForRows(x.within.ctx, statements, each))
}

// control runs statements that the end of the context must not cut short, since that
// would cost the caller the transaction.
func (x *tx) control(names ...string) error {
	held := newTxContext(x.within.caller, true)
	defer held.release()
	for _, name := range names {
		if err := x.conn.Query(held.ctx, name, nil, nil); err != nil {
			return held.explain(x.failure(err))
		}
	}
	return nil
}

func (x *tx) Lock(keys []backend.Key) ([]*backend.Entry, error) {
	values := make([][]any, len(keys))
	for i, key := range keys {
		values[i] = []any{key.Namespace, key.ID}
	}
	var rows rowList
	return x.locked(&rows, x.conn.Lock(x.within.ctx, values, rows.scan))
}

func (x *tx) LockNumbered(seqs []int64) ([]*backend.Entry, error) {
	if len(seqs) == 0 {
		return nil, nil
	}
	var rows rowList
	return x.locked(&rows, x.conn.LockNumbered(x.within.ctx, x.numberList(seqs), rows.scan))
}

func (x *tx) locked(rows *rowList, err error) ([]*backend.Entry, error) {
	if err != nil || len(*rows) == 0 {
		return nil, x.failure(err)
	}
	x.revision = (*rows)[0].revision
	return x.decodeAll(*rows), nil
}

func (x *tx) Existing(seqs []int64) ([]int64, error) {
	versions, err := x.readVersions(x.query, seqs)
	return slices.Collect(maps.Keys(versions)), err
}

func (x *tx) HasExpired(key backend.Key, now backend.Micros) (bool, error) {
	expires := moment(backend.Never)
	err := x.query("readExpiry", into(&expires), key.Namespace, key.ID)
	return backend.Micros(expires) <= now, err
}

func (x *tx) Requests(wanted []backend.UsedID) error {
	values := make([][]any, len(wanted))
	for i, used := range wanted {
		values[i] = []any{used.Seq, used.ID}
	}
	return x.forRows(func(scan func(...any) error) error {
		found := backend.UsedID{Found: true}
		err := scan(&found.Seq, &found.ID, &found.Name, &found.Args)
		if i := slices.IndexFunc(wanted, func(u backend.UsedID) bool { return u.Seq == found.Seq && u.ID == found.ID }); i >= 0 {
			wanted[i] = found
		}
		return err
	}, Rows{"readRequest", values})
}

func (x *tx) Insert(edits []*backend.Edit) error {
	values, byKey := make([][]any, len(edits)), make(map[backend.Key]*backend.Edit, len(edits))
	for i, edit := range edits {
		r := new(row)
		r.columns, _ = x.encode(edit)
		r.stored.Row, edit.Stored = r, &r.stored
		var parentID any
		if edit.Parent != nil {
			parentID = edit.Parent.ID
		}
		values[i] = append(r.values(make([]any, 0, 21)), edit.Key.Namespace, edit.Key.ID, parentID,
			int64(edit.Created), int64(edit.Retention), !edit.NoEvict, orNull(int64(edit.MaxHistory)))
		byKey[edit.Key] = edit
	}
	return x.forRows(func(scan func(...any) error) error {
		var seq int64
		var key backend.Key
		if err := scan(&seq, &key.Namespace, &key.ID, &x.revision); err != nil {
			return err
		}
		byKey[key].Seq, x.wrote = seq, true
		x.Dialect.Saw(seq)
		return nil
	}, Rows{"insertEntry", values})
}

// LockCapacity has the entries counted from now on, if no capacity has needed that before. In a transaction
// of the store's own it commits that much, so that a creation which is refused does not undo it.
func (x *tx) LockCapacity() error {
	var counted bool
	if err := x.query("lockSchemaRow", into(&counted)); err != nil || counted {
		return err
	}
	x.wrote = true
	if err := x.query("startCounting", nil); err != nil || x.mode.Outer != nil {
		return err
	}
	return cmp.Or(x.commit(func() {}), backend.ErrLocked)
}

// StartCounting is for a store that will create its entries under a capacity.
func (t *Tables) StartCounting(ctx context.Context) error {
	var counted bool
	if err := t.outside(ctx)("readCounted", into(&counted)); err != nil || counted {
		return err
	}
	return t.unlessReadOnly(t.transact(ctx, backend.Mode{}, (*tx).LockCapacity))
}

func (x *tx) Sizes(scopes []backend.Scope) ([]int, error) {
	names, sizes := make([][]any, len(scopes)), make([]int, 0, len(scopes))
	for i, scope := range scopes {
		names[i] = []any{"/" + scope.Namespace}
		if scope.All {
			names[i][0] = "*"
		}
	}
	err := x.forRows(func(scan func(...any) error) error {
		sizes = append(sizes, 0)
		return scan(&sizes[len(sizes)-1])
	}, Rows{"readSize", names})
	return sizes, err
}

func (x *tx) Removable(scope backend.Scope, now backend.Micros, evict bool, limit int) ([]int64, error) {
	read := func(name string, limit int) ([]int64, error) {
		if scope.All {
			return reader(x.query).numbers(name, int64(now), limit)
		}
		return reader(x.query).numbers(name+"In", int64(now), limit, scope.Namespace)
	}
	expired, err := read("readExpired", limit)
	if err != nil || !evict || len(expired) == limit {
		return expired, err
	}
	oldest, err := read("readOldest", limit-len(expired))
	return append(expired, oldest...), err
}

func (x *tx) DropRecords(seq int64, limit int) (int, error) {
	x.wrote = true
	dropped, err := reader(x.query).numbers("dropOldestRecords", seq, limit)
	return len(dropped), err
}

// Remove leaves the history, the counts and the rest to the tables' triggers.
func (x *tx) Remove(seqs []int64) error {
	x.wrote = true
	return x.query("deleteEntries", nil, x.numberList(seqs))
}

func (x *tx) Hold() error {
	x.ranCode = true
	return x.within.hold()
}

func (x *tx) Call(undo bool, f func(context.Context, *sql.Tx) error) (refusal, failure error) {
	x.ranCode, x.wrote = true, true
	if undo {
		if err := x.control("savepoint"); err != nil {
			return nil, err
		}
	}
	refusal, failure = x.conn.Call(x.within.ctx, func(ctx context.Context) error { return f(ctx, x.conn.SQL()) })
	if failure != nil || !undo {
		return refusal, x.failure(failure)
	}
	if refusal == nil {
		// This fails if a function has passed over the error of a statement on PostgreSQL.
		refusal = x.control("releaseSavepoint")
	}
	if refusal != nil {
		failure = x.control("rollbackSavepoint", "releaseSavepoint")
	}
	return refusal, failure
}

func (x *tx) Commit(locked interface{ BeforeCommit() }) error { return x.commit(locked.BeforeCommit) }

func (x *tx) commit(locked func()) error {
	if x.mode.Outer != nil {
		err := x.control("releaseSavepoint")
		x.committed = err == nil
		return err
	}
	if !x.wrote {
		locked()
		return nil
	}
	if err := x.within.hold(); err != nil {
		return err
	}
	locked()
	err := x.conn.Commit()
	if err != nil && x.Dialect.Classify(err) == Other {
		return &backend.UnsureError{Err: x.failure(err)}
	}
	return x.failure(err)
}

func (x *tx) End(err error) error {
	defer x.within.release()
	x.conn.End()
	err = x.within.explain(err)
	if outer := x.mode.Outer; outer != nil {
		if x.committed {
			return err
		}
		if failure := x.control("rollbackSavepoint", "releaseSavepoint"); failure != nil {
			return lose(outer, cmp.Or(err, failure))
		}
		return err
	}
	if err == nil {
		return nil
	}
	class := x.Dialect.Classify(err)
	if class == LockTimeout && !x.ranCode || x.mode.Shared && (class == LockTimeout || class == Conflict) {
		return fmt.Errorf("%w: %w", backend.ErrLocked, err)
	}
	return err
}
