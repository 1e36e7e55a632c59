package request

import (
	"cmp"
	"math"
	"strconv"
	"strings"
)

// The number of items on a page.
const (
	defaultLimit = 100
	maxLimit     = 1000
)

// A Page is a stretch of numbered items: entries by their order of creation, or
// records by their versions.
type Page struct {
	// The items' numbers are from Low to High.
	Low, High int64
	Limit     int
	// Newest means that the page starts from High.
	Newest bool
}

// NewPage returns the page that follows cursor.
func NewPage(cursor string, limit int, newest bool) (Page, error) {
	p := Page{High: math.MaxInt64, Limit: cmp.Or(limit, defaultLimit), Newest: newest}
	if limit < 0 || limit > maxLimit {
		return p, Invalid("the limit is %d, and a page holds 1 to %d", limit, maxLimit)
	}
	if cursor == "" {
		return p, nil
	}
	last, err := strconv.ParseInt(strings.TrimPrefix(cursor, p.prefix()), 36, 64)
	if err != nil || last < 0 || last == math.MaxInt64 || p.Cursor(last) != cursor {
		return p, Invalid("the cursor %.40q did not come from a query in this order", cursor)
	}
	p.Pass(last)
	return p, nil
}

func (p *Page) prefix() string {
	if p.Newest {
		return "n1."
	}
	return "c1."
}

// Cursor returns the cursor of the page that follows the item numbered last.
func (p *Page) Cursor(last int64) string { return p.prefix() + strconv.FormatInt(last, 36) }

// Pass moves the start of the page past the item numbered last.
func (p *Page) Pass(last int64) {
	if p.Newest {
		p.High = last - 1
	} else {
		p.Low = last + 1
	}
}

// Cut cuts items, which are in the page's order, down to the page. If that leaves
// some out, it returns the cursor for them.
func Cut[T any](p *Page, items []T, number func(T) int64) (_ []T, next string) {
	if len(items) <= p.Limit {
		return items, ""
	}
	return items[:p.Limit], p.Cursor(number(items[p.Limit-1]))
}
