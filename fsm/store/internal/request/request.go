// Package request checks and completes the arguments of a store's operations,
// so that all stores take and refuse the same ones. Its structs mirror package
// store's, which it cannot import, and convert to and from them.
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
	return cmp.Or(checkText("namespace", namespace), checkText("id", id))
}

func checkText(what, text string) error {
	switch {
	case len(text) > MaxKeyLength:
		return Invalid("the %s has %d bytes, and the limit is %d", what, len(text), MaxKeyLength)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return Invalid("the %s %q is not UTF-8 text without NUL", what, text)
	}
	return nil
}

// Policy mirrors store.Policy.
type Policy struct {
	Retention         time.Duration
	Capacity          int
	NamespaceCapacity int
	NoEvict           bool
}

// Over returns p with each zero field taken from base, or else unlimited.
func (p Policy) Over(base Policy) (Policy, error) {
	p = Policy{
		Retention:         cmp.Or(p.Retention, base.Retention, Forever),
		Capacity:          cmp.Or(p.Capacity, base.Capacity, math.MaxInt),
		NamespaceCapacity: cmp.Or(p.NamespaceCapacity, base.NamespaceCapacity, math.MaxInt),
		NoEvict:           p.NoEvict || base.NoEvict,
	}
	switch {
	case p.Retention < 0:
		return p, Invalid("the retention is negative (%v); for no limit use store.Forever", p.Retention)
	case p.Capacity < 0 || p.NamespaceCapacity < 0:
		return p, Invalid("a capacity is negative (%d); for no limit use store.Unlimited", min(p.Capacity, p.NamespaceCapacity))
	}
	return p, nil
}

// StoreFull returns the error, matching kind, for a store that has no room.
func StoreFull(kind error, capacity int) error {
	return fmt.Errorf("%w: the capacity is %d, and the entries are live or may not be evicted", kind, capacity)
}

// NamespaceFull is StoreFull for one namespace.
func NamespaceFull(kind error, namespace string, capacity int) error {
	return StoreFull(fmt.Errorf("%w: namespace %q", kind, namespace), capacity)
}
