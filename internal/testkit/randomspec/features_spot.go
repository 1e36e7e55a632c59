package randomspec

import (
	"slices"
	"strings"
)

func (t Tally) addCondition(g guard, holds bool) {
	t.addIf(regionRead, holds && strings.Contains(g.text, " == ") && g.text != holdsEvents.text)
	t.addIf(queueRead, holds && g.text == holdsEvents.text)
	t.addIf(inHolds, g.key == "in" && holds)
	t.addIf(inFails, g.key == "in" && !holds)
	t.addIf(notInHolds, g.key == "not_in" && holds)
	t.addIf(notInFails, g.key == "not_in" && !holds)
}

func (t Tally) addRefusal(c choice) {
	reason, first := reasonFor(c.failed), c.failed[0]
	t.addIf(reasonIsText, reason == first.text)
	t.addIf(reasonIsElse, first.reason != "")
	t.addIf(reasonIsLaterRow, first.reason == "" && reason != first.text)
}

func (t Tally) addPicks(c choice, v value) {
	for _, p := range c.picked {
		t.addIf(rowFromAny, p.from == nil)
		t.addIf(rowFromList, len(p.from) > 1)
		t.addIf(rowForList, len(p.events) > 1)
		t.addIf(rowIgnores, p.ignore)
		t.addIf(finalIgnores, v.finished())
		if p.to != nil {
			t.addDomain(p)
		}
	}
}

func (t Tally) addStep(m *Machine, before value, c choice, s step, e *entry) {
	moving := filter(s.taken, func(tr transition) bool { return tr.to != nil })
	t.addIf(regionsMoveTogether, len(moving) > 1)
	t.addIf(setsTogether, len(filter(s.taken, func(tr transition) bool { return tr.set != nil })) > 1)
	t.addIf(regionStays, len(moving) > 0 && overlap(before.leaves(), filter(s.after.active, func(a *state) bool { return !slices.Contains(s.exited, a) })))
	t.addIf(regionsLeft, slices.ContainsFunc(s.exited, (*state).isRegion))
	t.addIf(nestedRegions, slices.ContainsFunc(s.entered, func(a *state) bool { return a.parallel && standIn(a, m.root) != a }))
	t.addIf(nestedFinalLeft, s.event != nil && slices.ContainsFunc(s.exited, func(a *state) bool { return a.final }))
	for _, tr := range filter(s.taken, func(tr transition) bool { return !tr.ignore }) {
		t.addRivals(before, c, tr)
		t.addRoute(tr, tr.exits(before.active), s.entered)
		t.addAssignments(before, tr, s)
	}
	t.addEntered(m, before, s, e)
	t.addHistories(s, e)
}

// addRivals looks at what else was picked when tr was taken.
func (t Tally) addRivals(before value, c choice, tr transition) {
	for i, other := range c.picked {
		conflict := other != tr && overlap(tr.exits(before.active), other.exits(before.active))
		t.addIf(ignoreBesideRow, other.ignore)
		t.addIf(deeperRowWins, conflict && i < slices.Index(c.picked, tr))
		t.addIf(earlierRowWins, conflict && tr.source.beside(other.source))
		t.addIf(AutomaticConflict, conflict && tr.source.beside(other.source) && tr.automatic())
		t.addIf(OuterRowBesideInner, tr.to != nil && !tr.automatic() && other.source.inside(tr.source))
	}
}

func (t Tally) addRoute(tr transition, exited, entered []*state) {
	if tr.to == nil {
		t.add(onlySet)
		return
	}
	again := slices.Contains(entered, exited[0])
	t.addIf(selfLoop, again && exited[0].isLeaf())
	t.addIf(parentLoop, again && !exited[0].isLeaf())
	t.addIf(insideParent, tr.domain().parent != nil)
	t.addIf(deepExit, len(exited) >= 3)
	t.addIf(deepEntry, len(entered) >= 3)
	t.addIf(enteredParent, !tr.to[0].isLeaf())
	t.addIf(targetList, len(tr.to) > 1)
	t.addIf(localRow, tr.local)
	t.addIf(localInRegion, tr.local && tr.source.isRegion())
	t.addIf(anyInRegions, tr.from == nil && tr.source.parallel)
	t.addIf(automaticRow, tr.automatic() && !tr.done)
	t.addIf(parentDone, tr.done && !tr.source.parallel)
	t.addIf(regionsDone, tr.done && tr.source.parallel)
}

// addDomain looks at a row that was picked, since what it would leave decides its conflicts.
func (t Tally) addDomain(tr transition) {
	if top := around(append([]*state{tr.source}, tr.to...)...); top.parallel && !tr.local {
		t.add(regionsRestarted)
		t.addIf(WideRestart, top.isRegion() || len(top.histories) > 0)
	}
	for _, h := range filter(tr.to, (*state).isHistory) {
		t.addIf(HistoryFromInside, tr.source.inside(h.parent) && (h.parent.parallel || tr.source.parent != h.parent))
	}
}

func (t Tally) addAssignments(before value, tr transition, s step) {
	for i, a := range tr.set {
		was, is := before.data[a.field.goName], s.after.data[a.field.goName]
		changed := was.Int != is.Int || was.Text != is.Text || was.Bool != is.Bool
		t.addIf(appended, strings.HasPrefix(a.value.text, "append("))
		t.addIf(divided, strings.Contains(a.value.text, "/"))
		t.addIf(enumAssigned, changed && a.field.kind == kindEnum)
		t.addIf(structAssigned, changed && a.field.kind == kindStruct)
		if b := tr.set[0]; i == 1 {
			t.addIf(swapped, changed && a.value.text == "data."+b.field.text && b.value.text == "data."+a.field.text)
		}
	}
}

// addEntered looks at where the fields of the states entered got their values.
func (t Tally) addEntered(m *Machine, before value, s step, e *entry) {
	isSet := func(f field) bool {
		return slices.ContainsFunc(s.taken, func(tr transition) bool { return tr.sets(f) })
	}
	isArgument := func(f field) bool { return s.event != nil && hasField(s.args, f) }
	for _, f := range m.root.fields {
		t.addIf(ownFieldKept, isArgument(f) && !isSet(f))
	}
	for _, entered := range s.entered {
		for _, f := range entered.fields {
			given, had := isSet(f) || isArgument(f), !before.data[f.goName].IsZero()
			t.addIf(setBeatsArgument, isSet(f) && isArgument(f))
			t.addIf(filledByArgument, !isSet(f) && isArgument(f))
			if e.recalled[entered] != nil {
				t.addIf(recordOverrode, given)
				t.addIf(fieldRecalled, !given && (!had || f.optional) && !s.after.data[f.goName].IsZero())
				continue
			}
			t.addIf(optionalZeroed, !given && had && f.optional)
			t.addIf(carriedOver, !given && had && !f.optional && !slices.Contains(s.exited, entered))
		}
	}
}

func (t Tally) addHistories(s step, e *entry) {
	for recalled, h := range e.recalled {
		t.addIf(shallowRecalled, h.history == shallow)
		t.addIf(deepRecalled, recalled.parent != h.parent)
		t.addIf(regionsRecalled, recalled.isRegion())
		t.addIf(ownRecordRecalled, slices.Contains(s.exited, h.parent))
		t.addIf(initialIsHistory, every(s.taken, func(tr transition) bool { return !slices.Contains(tr.to, h) }))
	}
	for _, h := range e.defaulted {
		t.addIf(historyInitial, h.initial != nil)
		t.addIf(parentInitial, h.initial == nil)
		t.addIf(HistoryToHistory, h.initial == nil && h.parent.isCompound() && h.parent.initial.isHistory())
	}
}

// addRenames looks at what the driver will load under a former name.
func (t Tally) addRenames(m *Machine, v value) {
	renamed := func(s *state) bool { return slices.Contains(m.renamed, s.text) }
	t.addIf(stateRenamed, renamed(v.stateOf(m.root)))
	t.addIf(regionRenamed, slices.ContainsFunc(filter(v.active, (*state).hasChoice), renamed))
	t.addIf(fieldRenamed, overlap(mapped(savedFields(m.fields(v)), field.String), m.renamed))
	t.addIf(heldRenamed, overlap(mapped(v.queue, occurrence.String), m.renamed))
	for _, r := range v.records {
		t.addIf(recordRenamed, slices.ContainsFunc(r.states, renamed))
	}
}
