// Package request checks and completes the arguments of a store's operations,
// so that all stores take and refuse the same ones.
//
// It imports only the standard library and fsm.
package request

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/internal/sentinel"
)

// MaxKeyLength keeps a namespace and an id, together, well within the 2,704
// bytes of a PostgreSQL index row.
const MaxKeyLength = 512

// Forever is the retention that never ends.
const Forever time.Duration = math.MaxInt64

// Invalid returns an error that matches [fsm.ErrInvalid].
func Invalid(format string, args ...any) error {
	return sentinel.Explain(fsm.ErrInvalid, "store: "+fmt.Sprintf(format, args...))
}

// CheckKey refuses a key that some store could not hold.
func CheckKey(namespace, id string) error {
	if id == "" {
		return Invalid("the id is empty")
	}
	return cmp.Or(CheckText("namespace", namespace, MaxKeyLength), CheckText("id", id, MaxKeyLength))
}

// CheckText refuses text that is too long, or that some store could not hold.
func CheckText(what, text string, limit int) error {
	switch {
	case len(text) > limit:
		return Invalid("the %s has %d bytes, and the limit is %d", what, len(text), limit)
	case !utf8.ValidString(text) || strings.IndexByte(text, 0) >= 0:
		return Invalid("the %s %q is not UTF-8 text without NUL", what, text)
	}
	return nil
}

// Policy is store.Policy, which this package cannot import.
type Policy struct {
	Retention         time.Duration
	Capacity          int
	NamespaceCapacity int
	NoEvict           bool
	MaxHistory        int
}

// Over returns p with each zero field taken from base, or else unlimited.
func (p Policy) Over(base Policy) (Policy, error) {
	p = Policy{
		Retention:         cmp.Or(p.Retention, base.Retention, Forever),
		Capacity:          cmp.Or(p.Capacity, base.Capacity, math.MaxInt),
		NamespaceCapacity: cmp.Or(p.NamespaceCapacity, base.NamespaceCapacity, math.MaxInt),
		NoEvict:           p.NoEvict || base.NoEvict,
		MaxHistory:        cmp.Or(p.MaxHistory, base.MaxHistory, math.MaxInt),
	}
	switch {
	case p.Retention < 0:
		return p, Invalid("the retention is negative (%v); for no limit use store.Forever", p.Retention)
	case p.Capacity < 0 || p.NamespaceCapacity < 0:
		return p, Invalid("a capacity is negative (%d); for no limit use store.Unlimited", min(p.Capacity, p.NamespaceCapacity))
	case p.MaxHistory < 0:
		return p, Invalid("MaxHistory is negative (%d); for no limit use store.Unlimited", p.MaxHistory)
	}
	return p, nil
}

// HistoryLimit returns MaxHistory as entries keep it, with zero for no limit.
func (p Policy) HistoryLimit() uint32 {
	if p.MaxHistory >= math.MaxInt32 {
		return 0
	}
	return uint32(p.MaxHistory)
}

// StoreFull returns the error, matching kind, for a store that has no room.
func StoreFull(kind error, capacity int) error {
	return fmt.Errorf("%w: the capacity is %d, and the entries are live or may not be evicted", kind, capacity)
}

// NamespaceFull is StoreFull for one namespace.
func NamespaceFull(kind error, namespace string, capacity int) error {
	return StoreFull(fmt.Errorf("%w: namespace %q", kind, namespace), capacity)
}
