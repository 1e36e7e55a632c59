package diff

import (
	"fmt"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// A namespace is one list of named things, as both specs have it.
type namespace[T comparable] struct {
	before, after []T
	name          func(T) *model.Name
	// noun and owner go on either side of a name: argument "to" of event "send".
	noun, owner string
	// stored reports whether an old thing's name can be in storage.
	stored func(T) bool
	// alike reports whether b could be a under another name.
	alike func(a, b T) bool
	// gone is the rule for losing a stored name, and loss the consequence.
	gone source.Rule
	loss string
}

const (
	valuesFail    = "stored values that have it no longer load"
	historiesFail = "histories that have it no longer load"
)

func always[T any](T) bool { return true }

func (ns namespace[T]) describe(thing T) string {
	return fmt.Sprintf("%s %q%s", ns.noun, ns.name(thing).Text, ns.owner)
}

// pair returns the match of each old thing that has one, and the new things that
// match none. It reports the names that were lost or changed.
//
// What looks renamed without "was" is paired too, so that the missing "was" is
// reported alone and not through every row that uses the name.
func (ns namespace[T]) pair(c *comparison) (matches map[T]T, unmatched []T) {
	loadsAs := map[string]T{}
	for _, b := range ns.after {
		for _, text := range append([]string{ns.name(b).Text}, ns.name(b).Was...) {
			loadsAs[text] = b
		}
	}
	matches = map[T]T{}
	taken := map[T]bool{}
	for _, a := range ns.before {
		if b, ok := loadsAs[ns.name(a).Text]; ok {
			matches[a], taken[b] = b, true
			ns.compareNames(c, a, b)
		}
	}
	unmatched = slices.DeleteFunc(slices.Clone(ns.after), func(b T) bool { return taken[b] })
	for i, a := range ns.before {
		if _, ok := matches[a]; ok || c.breaking.Full() {
			continue
		}
		if !ns.stored(a) {
			c.reportf(ns.name(a).Pos, removed, "%s is gone; it was never stored", ns.describe(a))
		} else if j := ns.guess(i, unmatched); j < 0 {
			c.reportf(ns.name(a).Pos, ns.gone, "%s is gone, so %s; keep it, or add was: [%q] to the %s that takes its place", ns.describe(a), ns.loss, ns.name(a).Text, ns.noun)
		} else {
			b := unmatched[j]
			matches[a], unmatched = b, slices.Delete(unmatched, j, j+1)
			c.reportf(ns.name(b).Pos, ns.gone, "%s is gone, so %s; keep it or, if %q is its new name, add was: [%q] here", ns.describe(a), ns.loss, ns.name(b).Text, ns.name(a).Text)
		}
	}
	return matches, unmatched
}

// guess returns which of the unmatched things is probably the old thing at index
// i, or -1. It is the one with a close name, or else the one in that place.
func (ns namespace[T]) guess(i int, unmatched []T) int {
	a := ns.before[i]
	var candidates []string
	for _, b := range unmatched {
		if ns.alike(a, b) {
			candidates = append(candidates, ns.name(b).Text)
		}
	}
	text, ok := source.Closest(ns.name(a).Text, candidates)
	if !ok && i < len(ns.after) && ns.alike(a, ns.after[i]) {
		text = ns.name(ns.after[i]).Text
	}
	return slices.IndexFunc(unmatched, func(b T) bool { return ns.name(b).Text == text })
}

func (ns namespace[T]) compareNames(c *comparison, a, b T) {
	older, newer := ns.name(a), ns.name(b)
	if older.Text != newer.Text {
		c.reportf(newer.Pos, renamed, "%s is now %q, and still loads under its former name", ns.describe(a), newer.Text)
	} else if older.Go != newer.Go {
		c.reportf(newer.Pos, goNameChanged, "the Go name of %s changes from %s to %s", ns.describe(b), older.Go, newer.Go)
	}
	for _, former := range older.Was {
		if former != newer.Text && !slices.Contains(newer.Was, former) {
			c.reportf(newer.Pos, wasDropped, "%s has lost its former name %q, under which it may still be stored; put that back in was", ns.describe(b), former)
		}
	}
}
