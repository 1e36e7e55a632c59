package sqlstore

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
	"github.com/fsmkit/fsmkit/fsm/store/internal/request"
)

// maxRemovedRecords bounds the history that one transaction removes, unless a single
// entry that has not expired has more.
const maxRemovedRecords = 10_000

// A capacity is the limits of a policy on the store and on a namespace.
type capacity struct{ store, namespace int }

var unlimited = capacity{store.Unlimited, store.Unlimited}

func capacityOf(p request.Policy) capacity { return capacity{p.Capacity, p.NamespaceCapacity} }

// errOverCapacity means that a scope was over its capacity even before a creation, as
// when that has been lowered. Mending that is more than one transaction should do.
var errOverCapacity = errors.New("sqlstore: over capacity")

// A scope is the whole store or one namespace, as the table of counts names it.
type scope string

const wholeStore scope = "*"

func scopeOf(namespace string) scope { return scope("/" + namespace) }

func (sc scope) namespace() string { return string(sc[1:]) }

func (limits capacity) of(sc scope) int {
	if sc == wholeStore {
		return limits.store
	}
	return limits.namespace
}

func (limits capacity) full(sc scope) error {
	if sc == wholeStore {
		return request.StoreFull(store.ErrFull, limits.store)
	}
	return request.NamespaceFull(store.ErrFull, sc.namespace(), limits.namespace)
}

// overflow returns the first of scopes that holds more than its capacity, and by how many.
func overflow(ctx context.Context, from reader, scopes []string, limits capacity) (sc scope, count int, err error) {
	counts := map[string]int{}
	err = from.query(ctx, readCounts, func(scan scanner) error {
		var name string
		var n int
		err := scan(&name, &n)
		counts[name] = n
		return err
	}, jsonText(scopes))
	for _, name := range scopes {
		if n, limit := counts[name], limits.of(scope(name)); n > limit {
			return scope(name), n - limit, err
		}
	}
	return "", 0, err
}

// makeRoom removes entries until added, which are counted, fit.
func (s *Store[M, S, E]) makeRoom(ctx context.Context, c *session, added []*row, limits capacity, now engine.Micros) error {
	var scopes []string
	var finished []int64
	for _, r := range added {
		if sc := string(scopeOf(r.key.Namespace)); limits.namespace != store.Unlimited && !slices.Contains(scopes, sc) {
			scopes = append(scopes, sc)
		}
		if r.finished != never {
			finished = append(finished, r.seq)
		}
	}
	for scopes = append(scopes, string(wholeStore)); ; {
		found, err := s.db.findExcess(ctx, c, scopes, limits, len(added), finished, now)
		switch {
		case err != nil || found.count == 0:
			return err
		case found.count > len(added):
			return errOverCapacity
		case len(found.victims) < found.count:
			return limits.full(found.scope)
		}
		// The store comes last, so once it fits everything does.
		if removed, err := s.remove(ctx, c, deleteFinished, jsonText(found.victims)); err != nil || removed == found.count && found.scope == wholeStore {
			return err
		}
	}
}

// shrink brings the store and a namespace down to their capacities, a batch in each
// transaction, so that other writers get their turns and an interrupted call has not
// worked in vain. It removes nothing unless that would leave room for one more entry.
func (s *Store[M, S, E]) shrink(ctx context.Context, tx *Tx, namespace string, limits capacity) (err error) {
	scopes := []string{string(scopeOf(namespace)), string(wholeStore)}
	transact := func(do work) error {
		if tx == nil && s.db.embedded {
			return s.db.transactInBulk(ctx, alone, do)
		}
		return s.db.transactAlone(ctx, tx, capacityLock, do)
	}
	// This may read many rows, so it holds no lock of its own.
	worthwhile := func(ctx context.Context, from reader) error {
		for i := range scopes {
			found, err := s.db.findExcess(ctx, from, scopes[i:i+1], capacity{limits.store - 1, limits.namespace - 1}, store.Unlimited, nil, engine.Now())
			if err != nil || len(found.victims) < found.count {
				return cmp.Or(err, limits.full(scope(scopes[i])))
			}
		}
		return nil
	}
	if tx == nil {
		err = worthwhile(ctx, s.db)
	} else {
		err = transact(func(ctx context.Context, c *session) error { return worthwhile(ctx, c) })
	}
	for more := true; more && err == nil; {
		if err = s.usable(ctx); err != nil {
			break
		}
		err = transact(func(ctx context.Context, c *session) error {
			if err := c.exec(ctx, lockCapacity); err != nil {
				return err
			}
			found, err := s.db.findExcess(ctx, c, scopes, limits, maxBatch, nil, engine.Now())
			if more = found.count > 0; err != nil || !more {
				return err
			}
			if len(found.victims) == 0 {
				return limits.full(found.scope)
			}
			victims, _, err := withinBudget(ctx, c, found.victims)
			if err == nil {
				_, err = s.remove(ctx, c, deleteFinished, jsonText(victims))
			}
			return err
		})
	}
	return err
}

// An excess is how many entries too many a scope holds, and some that may go.
type excess struct {
	scope   scope
	count   int
	victims []int64
}

// findExcess returns the excess of the first of scopes that has one, with up to most victims
// that are not among spared.
func (d *database) findExcess(ctx context.Context, from reader, scopes []string, limits capacity, most int, spared []int64, now engine.Micros) (found excess, err error) {
	for {
		// Except in a transaction of SQLite's, the sweeper or a Delete may make room meanwhile. So
		// the excess is counted again once the victims have been read.
		sc, count, err := overflow(ctx, from, scopes, limits)
		if err != nil || count == 0 {
			return excess{}, err
		}
		if sc == found.scope && (count >= found.count || len(found.victims) >= min(count, most)) {
			found.count = min(count, found.count)
			found.victims = found.victims[:min(len(found.victims), found.count)]
			return found, nil
		}
		wanted := min(count, most)
		victims, err := removable(ctx, from, sc, wanted+len(spared), now)
		victims = slices.DeleteFunc(victims, func(seq int64) bool { return slices.Contains(spared, seq) })
		if found = (excess{sc, count, victims[:min(len(victims), wanted)]}); err != nil || d.embedded && from != reader(d) {
			return found, err
		}
	}
}

// removable returns up to n entries of a scope in the order that they go: those that have
// expired, and then those that finished longest ago.
func removable(ctx context.Context, from reader, sc scope, n int, now engine.Micros) (victims []int64, err error) {
	read := func(st statement, limit int, more ...any) (rows int, err error) {
		err = from.query(ctx, st, func(scan scanner) error {
			var seq int64
			var namespace string
			err := scan(&seq, &namespace)
			if rows++; len(victims) < n && (sc == wholeStore || sc == scopeOf(namespace)) {
				victims = append(victims, seq)
			}
			return err
		}, append([]any{int64(now), limit}, more...)...)
		return rows, err
	}
	if sc == wholeStore {
		if _, err = read(readExpired, n); err == nil && len(victims) < n {
			_, err = read(readOldest, n-len(victims))
		}
		return victims, err
	}
	// Expiries have no index by namespace. Few wait for the sweeper unless it is behind,
	// and then it is less work to read the namespace.
	expired, err := read(readExpired, maxBatch)
	if err == nil && expired == maxBatch && len(victims) < n {
		victims = nil
		_, err = read(readExpiredIn, n, sc.namespace())
	}
	if err == nil && len(victims) < n {
		_, err = read(readOldestIn, n-len(victims), sc.namespace())
	}
	return victims, err
}

// withinBudget returns the first of seqs, at least one, whose histories one transaction
// may remove, and how many records they have.
func withinBudget(ctx context.Context, from reader, seqs []int64) (_ []int64, records int64, err error) {
	sizes := map[int64]int64{}
	err = from.query(ctx, readSizes, func(scan scanner) error {
		var seq, size int64
		err := scan(&seq, &size)
		sizes[seq] = size
		return err
	}, jsonText(seqs))
	for i, seq := range seqs {
		if i > 0 && records+sizes[seq] > maxRemovedRecords {
			return seqs[:i], records, err
		}
		records += sizes[seq]
	}
	return seqs, records, err
}

// removeExpired removes one batch of the entries whose retention has ended, or a part of
// the history of one that is too large for that. It reports whether it removed anything.
func (s *Store[M, S, E]) removeExpired(now engine.Micros) (progress bool, err error) {
	var seqs []int64
	err = s.db.query(s.life, readExpired, func(scan scanner) error {
		seqs = append(seqs, 0)
		return scan(&seqs[len(seqs)-1], new(string))
	}, int64(now), maxBatch)
	// Entries that others have locked must not keep the rest waiting.
	for err == nil && len(seqs) > 0 && !progress {
		var chosen []int64
		var records int64
		if chosen, records, err = withinBudget(s.life, s.db, seqs); err != nil {
			break
		}
		seqs = seqs[len(chosen):]
		err = s.db.transactInBulk(s.life, alone, func(ctx context.Context, c *session) error {
			if records > maxRemovedRecords {
				progress, c.wrote = true, true
				return c.exec(ctx, deleteOldestRecords, chosen[0], maxRemovedRecords)
			}
			removed, err := s.remove(ctx, c, deleteExpired, jsonText(chosen), int64(now))
			progress = removed > 0
			return err
		})
	}
	return progress && err == nil, err
}
