package request

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// The number of entries on a page.
const (
	defaultLimit = 100
	maxLimit     = 1000
)

// SeqBits is the width of the numbers that entries get as they are created.
const SeqBits = 48

const cursorPrefix = "c1."

// Query mirrors store.Query.
type Query[S fsm.State] struct {
	Namespace     string
	AllNamespaces bool
	States        []S
	Cursor        string
	Limit         int
}

// A Listing is what a Query comes to.
type Listing[S fsm.State] struct {
	// States holds each state selected, by name or through a parent, once.
	States []S
	// After is the number of the last entry that was on an earlier page.
	After int64
	Limit int
}

// Plan checks q against the spec's table.
func Plan[S fsm.State, E fsm.Event](q Query[S], table *fsmimpl.Table[S, E]) (Listing[S], error) {
	listing := Listing[S]{Limit: cmp.Or(q.Limit, defaultLimit)}
	if q.Limit < 0 || q.Limit > maxLimit {
		return listing, Invalid("the limit is %d, and a page holds 1 to %d entries", q.Limit, maxLimit)
	}
	if q.AllNamespaces && q.Namespace != "" {
		return listing, Invalid("the query has both AllNamespaces and the namespace %q", q.Namespace)
	}
	if err := checkText("namespace", q.Namespace); err != nil {
		return listing, err
	}
	all := table.AllStates()
	for _, s := range q.States {
		if !slices.Contains(all, s) {
			return listing, table.BadState(s)
		}
	}
	listing.States = slices.DeleteFunc(all, func(s S) bool {
		return len(q.States) > 0 && !slices.ContainsFunc(q.States, func(wanted S) bool { return table.In(s, wanted) })
	})
	var err error
	listing.After, err = parseCursor(q.Cursor)
	return listing, err
}

// Cursor returns the cursor of the page that follows the entry numbered seq.
func Cursor(seq int64) string { return cursorPrefix + strconv.FormatInt(seq, 36) }

func parseCursor(cursor string) (int64, error) {
	if cursor == "" {
		return 0, nil
	}
	seq, err := strconv.ParseUint(strings.TrimPrefix(cursor, cursorPrefix), 36, SeqBits)
	if err != nil || Cursor(int64(seq)) != cursor {
		return 0, Invalid("the cursor %.40q did not come from List", cursor)
	}
	return int64(seq), nil
}
