package changes_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fsmkit/fsmkit/integration/internal/edits"
	"github.com/fsmkit/fsmkit/integration/internal/traffic"
	"github.com/fsmkit/fsmkit/internal/testkit/randomspec"
	"github.com/fsmkit/fsmkit/spec"
)

// modes has the options that a pair is drawn to pass, by its number.
var modes = []spec.DiffOptions{{Values: true}, {Values: true, Rolling: true}, {}}

// A version is one spec of a pair.
type version struct {
	text    []byte
	machine *spec.Machine
}

// A pair is a random spec and an edited one, between which diff passes.
type pair struct {
	number       int
	older, newer version
	kept         []string
	refused      int
	claims       traffic.Claims
}

// drawPair tries many edits, and keeps each after which diff still passes. Since compiling is
// what takes the time, one pair thus tests many verdicts.
func drawPair(t *testing.T, number int) *pair {
	p, dice := &pair{number: number}, rand.New(rand.NewPCG(uint64(number), 1))
	keys := randomspec.Statechart
	if number%4 == 0 {
		keys = randomspec.Nested
	}
	base, ok := p.parse(edits.Plain(randomspec.Draw(number, keys).YAML()))
	if !ok {
		t.Fatalf("a valid spec was refused:\n%s", base.text)
	}
	// The first spec has been through changes of its own.
	for _, i := range dice.Perm(len(edits.All))[:12] {
		if edited, ok := p.parse(edits.All[i].Apply(dice, base.text)); ok {
			base = edited
		}
	}
	p.older = base
	if p.newer, _ = p.parse(base.text); len(p.changes(t, modes[1])) > 0 {
		t.Errorf("a spec differs from itself: %v", p.changes(t, modes[1]))
	}
	// Some pairs go from the edited spec to the first, which undoes each kind of edit.
	edited, backward := &p.newer, number%5 == 0
	if backward {
		edited = &p.older
	}
	for _, i := range dice.Perm(len(edits.All)) {
		edit, before := edits.All[i], *edited
		if *edited, ok = p.parse(edit.Apply(dice, before.text)); !ok {
			*edited = before
		} else if !p.passes(t, modes[number%len(modes)]) {
			*edited = before
			p.refused++
		} else {
			p.kept, p.claims.Merges = append(p.kept, edit.Name), p.claims.Merges || edit.Merges
		}
	}
	p.claims.Replays, p.claims.Rolls = p.passes(t, modes[2]), p.passes(t, modes[1])
	p.claims.NeedsUpgrade = slices.ContainsFunc(p.changes(t, modes[0]), func(c spec.Change) bool { return c.Upgrade })
	return p
}

func (p *pair) file() string { return fmt.Sprintf("spec%d.yaml", p.number) }

func (p *pair) parse(text []byte) (v version, valid bool) {
	m, findings := spec.Parse(p.file(), text)
	return version{text, m}, !slices.ContainsFunc(findings, func(f spec.Finding) bool { return !f.Warning })
}

func (p *pair) changes(t *testing.T, options spec.DiffOptions) []spec.Change {
	changes, err := spec.DiffWith(p.older.machine, p.newer.machine, options)
	if err != nil {
		t.Fatal(err)
	}
	return changes
}

// passes also refuses an edit after which a row may be due. So no Upgrade may move a machine.
func (p *pair) passes(t *testing.T, options spec.DiffOptions) bool {
	return !slices.ContainsFunc(p.changes(t, options), func(c spec.Change) bool { return c.Breaking || c.Rule == "row-due" })
}
