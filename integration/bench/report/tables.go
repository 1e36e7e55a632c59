package main

import (
	"fmt"
	"strings"
)

type contender struct {
	name, title string
	ours, locks bool
}

var (
	methods     = contender{"methods", "fsmkit, methods", true, false}
	nested      = contender{"nested", "fsmkit, methods, nested states", true, false}
	fire        = contender{"fire", "fsmkit, Fire", true, false}
	instance    = contender{"instance", "fsmkit, Instance", true, true}
	handMethods = contender{"hand-methods", "by hand, methods", false, false}
	handSwitch  = contender{"hand-switch", "by hand, one switch", false, false}
	handTypes   = contender{"hand-type-switch", "by hand, a switch on the event's type", false, false}
	handMutex   = contender{"hand-mutex", "by hand, one switch, mutex", false, true}
	cocoonspace = contender{"cocoonspace", "cocoonspace/fsm", false, false}
	looplab     = contender{"looplab", "looplab/fsm", false, true}
	stateless   = contender{"stateless", "qmuntal/stateless", false, true}
	immediate   = contender{"stateless-immediate", "qmuntal/stateless, immediate", false, true}

	contenders = []contender{handMethods, methods, nested, handSwitch, handTypes, fire, cocoonspace, handMutex, instance, immediate, stateless, looplab}
)

// A target bounds the time of one contender's accepted move, divided by another's.
type target struct {
	of, to contender
	limit
}

type limit struct {
	atMost bool
	ratio  float64
}

func atMost(ratio float64) limit  { return limit{true, ratio} }
func atLeast(ratio float64) limit { return limit{false, ratio} }

var targets = []target{
	{methods, handSwitch, atMost(1.25)},
	{methods, handMethods, atMost(1.25)},
	{nested, methods, atMost(1.25)},
	{looplab, methods, atLeast(100)},
	{immediate, methods, atLeast(100)},
	{cocoonspace, methods, atLeast(10)},
	{fire, handTypes, atMost(1.25)},
	{fire, handSwitch, atMost(1.25)},
	{looplab, fire, atLeast(100)},
	{immediate, fire, atLeast(100)},
	{cocoonspace, fire, atLeast(10)},
	{instance, handMutex, atMost(3)},
	{looplab, instance, atLeast(8)},
	{stateless, instance, atLeast(8)},
	{immediate, instance, atLeast(8)},
}

// judge returns three cells: the ratio, the target, and whether it is met.
func (l limit) judge(ratio float64) []string {
	sign, met := "≥", ratio >= l.ratio
	if l.atMost {
		sign, met = "≤", ratio <= l.ratio
	}
	return []string{figure(ratio), fmt.Sprint(sign, " ", l.ratio), yesOrNo(met)}
}

func yesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

// figure keeps about three digits, which is more than the noise deserves.
func figure(x float64) string {
	switch {
	case x >= 100:
		return fmt.Sprintf("%.0f", x)
	case x >= 10:
		return fmt.Sprintf("%.1f", x)
	default:
		return fmt.Sprintf("%.2f", x)
	}
}

type markdown struct{ strings.Builder }

func (m *markdown) table(headings ...string) {
	m.WriteString("\n")
	m.row(headings[0], headings[1:]...)
	m.WriteString("| --- |" + strings.Repeat(" ---: |", len(headings)-1) + "\n")
}

func (m *markdown) row(title string, cells ...string) {
	m.WriteString("| " + title + " | " + strings.Join(cells, " | ") + " |\n")
}

func tables(r *results) string {
	var m markdown
	fmt.Fprintf(&m, "%s, %s/%s\n", r.machine["cpu"], r.machine["goos"], r.machine["goarch"])
	m.table("Contender", "Locks", "Accepted, ns", "Allocations", "Refused, ns", "Allocations", "Creation, ns", "Bytes kept")
	for _, c := range contenders {
		m.row(c.title, yesOrNo(c.locks),
			figure(r.accepted(c.name)), fmt.Sprintf("%.1f", r.get("Accepted/"+c.name, "mallocs/op")),
			figure(r.get("Refused/"+c.name, "ns/op")), fmt.Sprintf("%.1f", r.get("Refused/"+c.name, "mallocs/op")),
			figure(r.get("Create/"+c.name, "ns/op")), fmt.Sprintf("%.0f", r.get("Memory/"+c.name, "B/machine")))
	}
	m.table("Time of an accepted move", "Ratio", "Target", "Met")
	for _, t := range targets {
		m.row(t.of.title+" ÷ "+t.to.title, t.judge(r.accepted(t.of.name)/r.accepted(t.to.name))...)
	}
	m.scaling(r)
	return m.String()
}

// scaling takes the smallest spec's figure from the others, so that the cost
// that every run has does not flatter the ratio.
func (m *markdown) scaling(r *results) {
	const million = 1e6
	m.table("Spec, with 10 guarded rows a state", "3 states", "100 states", "1,000 states", "Growth", "Beyond 3 states", "Target", "Met")
	for _, line := range []struct {
		title, benchmark, unit string
		divisor                float64
		hasTarget              bool
	}{
		{"Generating, ms", "Generate", "ns/op", million, true},
		{"Allocated, MB", "Generate", "B/op", million, true},
		{"Peak heap, MB", "Generate", "peak-B", million, true},
		{"go build, s", "Maze", "build-s", 1, false},
		{"Fire with random events, ns", "Maze", "ns/op", 1, false},
	} {
		at := func(states int) float64 {
			return r.get(fmt.Sprint(line.benchmark, "/states=", states), line.unit) / line.divisor
		}
		net := make([]string, 3)
		if line.hasTarget {
			net = atMost(12).judge((at(1000) - at(3)) / (at(100) - at(3)))
		}
		m.row(line.title, append([]string{figure(at(3)), figure(at(100)), figure(at(1000)), figure(at(1000) / at(100))}, net...)...)
	}
}
