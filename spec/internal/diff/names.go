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
	noun  func(T) string
	owner string
	// gone says what comes of losing an old thing's name.
	gone func(T) loss
	// alike reports whether b could be a under another name.
	alike func(a, b T) bool
}

// A loss is what comes of a name being gone.
type loss struct {
	rule source.Rule
	// harm is the consequence or, if the rule is harmless, why there is none.
	harm string
	// keep is the mend, unless the thing has only been renamed.
	keep string
}

const (
	valuesFail    = "stored values that have it no longer load"
	historiesFail = "histories that have it no longer load"
	keepIt        = "keep it"
)

var neverStored = loss{rule: removed, harm: "it was never stored"}

func always[T, R any](result R) func(T) R { return func(T) R { return result } }

func (ns namespace[T]) describe(thing T) string {
	return fmt.Sprintf("%s %q%s", ns.noun(thing), ns.name(thing).Text, ns.owner)
}

func (ns namespace[T]) subject(a T) subject { return subject{ns.describe(a), ns.name(a).Pos} }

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
	taken := map[T][]T{}
	for _, a := range ns.before {
		if b, ok := loadsAs[ns.name(a).Text]; ok {
			matches[a], taken[b] = b, append(taken[b], a)
			ns.compareNames(c, a, b)
		}
	}
	if c.isBackward() {
		ns.checkApart(c, taken)
	}
	unmatched = slices.DeleteFunc(slices.Clone(ns.after), func(b T) bool { return taken[b] != nil })
	for i, a := range ns.before {
		if _, ok := matches[a]; ok {
			continue
		}
		lost, what := ns.gone(a), ns.subject(a)
		if Rules[lost.rule] == "" {
			c.reportf(what.at, lost.rule, "%s is gone; %s", what.text, lost.harm)
		} else if j := ns.guess(c, i, unmatched); j < 0 {
			c.breakf(what, what.at, lost.rule, "%s is gone, so %s; %s, or add was: [%q] to the %s that takes its place", what.text, lost.harm, lost.keep, ns.formerName(a, a), ns.noun(a))
		} else {
			b := unmatched[j]
			matches[a], unmatched = b, slices.Delete(unmatched, j, j+1)
			c.breakf(what, ns.name(b).Pos, lost.rule, "%s is gone, so %s; %s or, if %q is its new name, add was: [%q] here", what.text, lost.harm, lost.keep, ns.name(b).Text, ns.formerName(a, b))
		}
	}
	return matches, unmatched
}

// formerName returns what to write under the "was" of b, so that it takes the place of a.
func (ns namespace[T]) formerName(a, b T) string {
	if ns.owner != "" {
		return ns.name(a).Text // A use gives no prefix to arguments, members and enum values.
	}
	return formerName(ns.name(a), ns.name(b))
}

// formerName leaves out the prefix of a use if newer is in a used spec, which adds it again.
func formerName(older, newer *model.Name) string {
	if !newer.Pos.File.UsedAt.IsValid() {
		return older.Text
	}
	return older.Pos.File.Unprefixed(older.Text)
}

// guess returns which of the unmatched things is probably the old thing at index
// i, or -1. It is the one with a close name, or else the one in that place.
func (ns namespace[T]) guess(c *comparison, i int, unmatched []T) int {
	a := ns.before[i]
	if c.isFull(ns.gone(a).rule) {
		return -1
	}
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
	ns.checkFormerNames(c, a, b)
}

// afterUpgrade ends the advice on taking out a key that only older values need.
const afterUpgrade = "or allow this once Upgrade has rewritten every value under the old spec"

func (ns namespace[T]) checkFormerNames(c *comparison, a, b T) {
	newer := ns.name(b)
	for _, former := range ns.name(a).Was {
		if former != newer.Text && !slices.Contains(newer.Was, former) {
			c.reportf(newer.Pos, wasDropped, "%s has lost its former name %q, under which it may still be stored; put that back in was, %s", ns.describe(b), former, afterUpgrade)
		}
	}
}
