package core

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/batch"
)

// spareCandidates is how many entries a first page has besides those for its callers.
const spareCandidates = 8

// A candidates is a page of the entries that FireNext may take.
type candidates struct {
	entries []backend.Entry
	next    string
	// passed marks those that another call has had locked, or has taken.
	passed []atomic.Bool
}

// firstPages lets the calls of FireNext that have one query share its first page. A call
// shares only a page that is read after it has begun, so it misses no entry that way.
type firstPages struct {
	// reading has the calls for a query take turns. The first reads the page for those behind it.
	reading keyedLocks

	mu     sync.Mutex
	unread map[Key]*firstPage
}

type firstPage struct {
	callers atomic.Int32
	*candidates
}

func (f *firstPages) join(query Key) *firstPage {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.unread == nil {
		f.unread = map[Key]*firstPage{}
	}
	if f.unread[query] == nil {
		f.unread[query] = new(firstPage)
	}
	f.unread[query].callers.Add(1)
	return f.unread[query]
}

// seal keeps later calls from joining a page.
func (f *firstPages) seal(query Key, page *firstPage) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.unread[query] == page {
		delete(f.unread, query)
	}
}

func (s *Store) firstCandidates(ctx context.Context, q Query) (*candidates, error) {
	query := Key{ID: fmt.Sprintf("%#v", q)}
	page := s.firstPages.join(query)
	release, _, err := s.firstPages.reading.lock(ctx, query)
	s.firstPages.seal(query, page)
	if err != nil {
		return nil, err
	}
	defer release()
	if page.candidates == nil {
		// Another process may be about to take as many.
		page.candidates, err = s.readCandidates(ctx, q, 2*int(page.callers.Load())+spareCandidates)
	}
	return page.candidates, err
}

// readCandidates reads a page that has about as many entries as wanted, besides those that are being taken.
func (s *Store) readCandidates(ctx context.Context, q Query, wanted int) (*candidates, error) {
	taking := s.taking.keys()
	q.Limit = min(wanted+len(taking), batch.MaxSize)
	entries, next, err := s.List(ctx, q)
	if err != nil {
		return nil, err
	}
	page := &candidates{entries: entries, next: next, passed: make([]atomic.Bool, len(entries))}
	for i := range entries {
		page.passed[i].Store(slices.Contains(taking, entries[i].Key))
	}
	return page, nil
}
