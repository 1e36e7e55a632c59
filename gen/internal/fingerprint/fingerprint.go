// Package fingerprint tells one version of a spec from another. Stores keep the
// result, so a new key adds to it only where a spec uses that key. It imports only
// internal/compiler.
package fingerprint

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/internal/compiler/condition"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// Of returns a short hash of all in a spec that can change what a move does or what is
// saved. That leaves out docs, comments, layout, reasons, claims and views, and the Go
// code that expressions call.
func Of(m *model.Machine) string {
	hash := sha256.New()
	w := writer{hash, m}
	for _, t := range m.Types {
		w.name("type", t.Name)
		w.fields(slices.Concat(t.Fields, t.Retired), true)
		for _, value := range t.Values {
			w.name("value", *value)
			w.put("go", value.Go)
		}
	}
	for _, s := range slices.Concat(m.RootAndStates(), m.Histories) {
		w.state(s)
	}
	for _, event := range m.Events {
		w.name("event", event.Name)
		w.fields(slices.Concat(event.Args, event.Retired), false)
	}
	for _, row := range m.Rows {
		w.row(row)
	}
	for _, invariant := range m.Invariants {
		w.code("invariant", nil, invariant.Expr)
		if !invariant.State.IsRoot() {
			w.states("in", invariant.State)
		}
	}
	for _, split := range m.Splits {
		w.choices("split "+split.Name, split.Choices)
	}
	for _, x := range m.LoadExprs() {
		w.tokens("load", condition.LoadCodeOf(m, x))
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

type writer struct {
	out io.Writer
	m   *model.Machine
}

func (w writer) put(key string, values ...string) { fmt.Fprintf(w.out, "%s %q\n", key, values) }

func (w writer) flag(key string, set bool) {
	if set {
		w.put(key)
	}
}

func (w writer) name(key string, name model.Name) {
	w.put(key, append([]string{name.Text}, slices.Sorted(slices.Values(name.Was))...)...)
}

func (w writer) states(key string, states ...*model.State) {
	for _, s := range states {
		if s != nil {
			w.put(key, s.Text)
		}
	}
}

func (w writer) choices(key string, choices []model.Choice) {
	for _, choice := range choices {
		w.states(key, choice.State)
	}
}

// code writes tokens, so that spacing and the spelling of fields and imports do not count.
func (w writer) code(key string, event *model.Event, expr *model.Expr) {
	w.tokens(key, condition.CodeOf(w.m, event, expr))
}

func (w writer) tokens(key string, code condition.Code) {
	var tokens []string
	for _, token := range code {
		tokens = append(tokens, token.Text)
		if token.Field != nil {
			tokens = append(tokens, ".", token.Field.Text)
		}
	}
	w.put(key, tokens...)
}

// fields writes the Go names only of a struct's members, which expressions know by no other.
func (w writer) fields(fields []*model.Field, members bool) {
	for _, field := range fields {
		w.name("field", field.Name)
		w.code("type", nil, field.Type)
		w.flag("optional", field.Optional)
		w.flag("transient", field.Transient)
		w.flag("index", field.Indexed)
		w.flag("omit_zero", field.OmitZero)
		w.flag("retired", field.Retired)
		w.flag("backfill", field.Backfill != nil)
		w.flag("now", field.Now)
		if field.Start != nil {
			w.code("start", nil, field.Start)
		}
		if members {
			w.put("go", field.Go)
		}
	}
}

func (w writer) state(s *model.State) {
	w.name("state", s.Name)
	w.states("parent", s.Parent)
	w.states("initial", s.Initial)
	w.flag("final", s.Final)
	w.flag("parallel", s.Parallel)
	w.flag("shallow", s.History == model.Shallow)
	w.flag("deep", s.History == model.Deep)
	w.fields(slices.Concat(s.Fields, s.Retired), false)
	w.choices("backfill", s.Backfill)
	for _, t := range s.Timeouts {
		w.put("timeout", t.Event.Text, t.Fixed.String())
		w.flag("at", t.At)
		if t.Expr != nil {
			w.code("when", nil, t.Expr)
		}
		for _, event := range t.ResetOn {
			w.put("reset_on", event.Text)
		}
	}
}

func (w writer) row(row *model.Row) {
	w.put("row")
	w.states("from", row.From...)
	var first *model.Event
	for _, event := range row.Events {
		first = row.Events[0]
		w.put("event", event.Text)
	}
	w.states("to", row.Targets()...)
	w.flag("ignore", row.Ignore)
	w.flag("local", row.Local)
	w.flag("done", row.Done)
	w.flag("defer", row.Defer)
	for _, guard := range row.Guards {
		if guard.If != nil {
			w.code("if", first, guard.If)
		} else {
			w.put(guard.Text())
		}
	}
	byField := func(a, b model.Assign) int { return strings.Compare(a.Field.Text, b.Field.Text) }
	for _, set := range slices.SortedFunc(slices.Values(row.Set), byField) {
		w.put("set", set.Field.Text)
		w.code("value", first, set.Expr)
	}
}
