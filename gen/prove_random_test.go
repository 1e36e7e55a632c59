package gen_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"go/ast"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/testkit/long"
	"github.com/fsmkit/fsmkit/internal/testkit/randomspec"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
	"github.com/fsmkit/fsmkit/spec"
)

var (
	searchMoves = flag.Int("search-moves", 1_000_000, "how many moves the search of a random spec may try")
	proofTime   = flag.Duration("proof-time", 2*time.Minute, "the time limit for proving a random spec")
)

// A searchReport is what testdata/prove_search.go prints.
type searchReport struct {
	Happened   map[string]bool
	Exhaustive bool
}

// Each spec has a twin with the same moves, which reports each wrap and each division by zero. A
// search of the twin's generated code says what can happen, with no code of the prover's.
func TestProofsAgreeWithASearchOfEverything(t *testing.T) {
	long.Only(t)
	needSolver(t)
	t.Parallel()
	var drawn []*randomspec.Machine
	var machines []*spec.Machine
	for _, number := range randomspec.Numbers(1) {
		m := randomspec.Draw(number, randomspec.SmallNumbers)
		drawn, machines = append(drawn, m), append(machines, randomspec.Parse(t, m, spec.Parse))
	}
	reports := searchTwins(t, drawn, machines)
	proofs := prove(t, gen.ProveOptions{Dir: filepath.Join(scratch.Module(t), "random"), Timeout: *proofTime}, machines...)

	tally := map[string]int{}
	for i, proof := range proofs {
		faults := compareWithSearch(proof, reports[i], tally)
		if len(faults) > 0 {
			t.Errorf("%s\nrepeat with -specs 1 -first-spec %d, which is:\n%s", strings.Join(faults, "\n"), drawn[i].Number, drawn[i].YAML())
		}
		for _, result := range proof.Results {
			if result.Verdict == "unknown" {
				t.Log(result)
			}
		}
	}
	t.Logf("of %d specs: %v", len(proofs), tally)
	if tally["unknown"]*10 > tally["checks"] {
		t.Errorf("%d of %d checks are unknown, want at most one in ten", tally["unknown"], tally["checks"])
	}
	if tally["specs searched in full"] == 0 {
		t.Error("no search was exhaustive")
	}
}

func compareWithSearch(proof *gen.Proof, found searchReport, tally map[string]int) (faults []string) {
	// Two results can have one key, as when a line has the same operation twice.
	happens, isOpen := map[string]bool{}, map[string]bool{}
	for _, r := range proof.Results {
		key := r.Check + " " + r.Subject
		switch r.Check {
		case "panic", "overflow":
			key = fmt.Sprint(r.Check, " ", r.Line, " ", r.Subject)
		case "claim":
			key = fmt.Sprint("claim ", r.Line)
		case "endless-move":
			key = r.Check
		case "dead-row":
			key = r.Subject
		}
		happens[key] = happens[key] || (r.Verdict == "broken") != (r.Check == "dead-row")
		isOpen[key] = isOpen[key] || r.Verdict == "unknown"
		tally["checks"]++
		tally[string(r.Verdict)]++
		if found.Exhaustive {
			tally[fmt.Sprint("compared: ", r.Check, " ", r.Verdict)]++
		}
	}
	for key := range found.Happened {
		// The twin has a row of its own, and a new machine comes by none.
		_, isChecked := happens[key]
		if !happens[key] && !isOpen[key] && (isChecked || !strings.HasPrefix(key, "row ")) {
			faults = append(faults, "the search found what the proof rules out: "+key)
		}
	}
	for key := range happens {
		if happens[key] && !isOpen[key] && !found.Happened[key] && found.Exhaustive {
			faults = append(faults, "the proof found what the search rules out: "+key)
		}
	}
	if found.Exhaustive {
		tally["specs searched in full"]++
	}
	if !slices.ContainsFunc(proof.Results, func(r gen.ProofResult) bool { return r.Verdict == "unknown" }) {
		tally["specs decided in full"]++
	}
	return faults
}

func searchTwins(t *testing.T, drawn []*randomspec.Machine, machines []*spec.Machine) []searchReport {
	dir := scratch.Module(t)
	searcher, err := os.ReadFile("testdata/prove_search.go")
	if err != nil {
		t.Fatal(err)
	}
	scratch.Write(t, filepath.Join(dir, "search.go"), searcher)
	var twins []*spec.Machine
	calls := "package main\nfunc main() {\n"
	for i, m := range drawn {
		twin, findings := spec.Parse("twin.yaml", twinOf(t, m.YAML()))
		if slices.ContainsFunc(findings, isError) {
			t.Fatal(findings)
		}
		twins, calls = append(twins, twin), calls+searchCall((*model.Handle)(machines[i]).Machine())
	}
	files, findings, err := gen.Generate(gen.Options{Dir: dir}, twins...)
	if err != nil || slices.ContainsFunc(findings, isError) {
		t.Fatal(findings, err)
	}
	for _, file := range append(files, gen.File{Path: filepath.Join(dir, "main.go"), Content: []byte(calls + "}\n")}) {
		scratch.Write(t, file.Path, file.Content)
	}
	reports := make([]searchReport, len(drawn))
	lines := json.NewDecoder(strings.NewReader(scratch.Go(t, dir, "run", scratch.Unoptimised, ".")))
	for i := range reports {
		if err := lines.Decode(&reports[i]); err != nil {
			t.Fatal(err)
		}
	}
	return reports
}

func searchCall(m *model.Machine) string {
	events, claims, given := m.Go+"EventKick{}", "", []string{}
	for _, e := range m.Events {
		events += ", " + m.Go + "Event" + e.Go + "{}"
	}
	for _, s := range append(model.Enter(m.Root).WithoutRecords(), m.Root) {
		for _, field := range s.Fields {
			if field.Start == nil {
				given = append(given, field.Go)
			}
		}
	}
	for _, c := range m.Claims {
		a, b := c.States[0], c.States[1]
		claims += fmt.Sprintf("{%d, %q, []string{%q, %q}, %t},", c.Pos.Line, c.Kind, a.Text, b.Text, b.Inside(a))
	}
	return fmt.Sprintf("search(%[1]sMachine, New%[1]s, %[1]sStates(), []%[1]sEvent{%s}, %#v, %d, []claim{%s})\n", m.Go, events, given, *searchMoves, claims)
}

// twinOf rewrites a spec as testdata/prove_search.go needs it.
func twinOf(t *testing.T, src []byte) []byte {
	parse := func(text []byte) *yaml.Node {
		var document yaml.Node
		if err := yaml.Unmarshal(text, &document); err != nil {
			t.Fatal(err)
		}
		return document.Content[0]
	}
	valueOf := func(mapping *yaml.Node, key string) *yaml.Node {
		for i := 0; i < len(mapping.Content); i += 2 {
			if mapping.Content[i].Value == key {
				return mapping.Content[i+1]
			}
		}
		return nil
	}
	root := parse(src)
	reportArithmetic(root)
	rows, events := valueOf(root, "transitions"), valueOf(root, "events")
	for _, row := range rows.Content {
		if valueOf(row, "event") != nil {
			continue
		}
		if valueOf(row, "guard") == nil {
			row.Content = append(row.Content, parse([]byte("guard: []")).Content...)
		}
		guard := valueOf(row, "guard")
		if guard.Kind != yaml.SequenceNode {
			*guard = yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{new(*guard)}}
		}
		guard.Content = slices.Insert(guard.Content, 0, parse([]byte("started")))
	}
	rows.Content = append(rows.Content, parse([]byte("{from: any, event: kick, set: {}}")))
	events.Content = append(events.Content, parse([]byte("kick: {}")).Content...)
	twin, err := yaml.Marshal(root)
	if err != nil {
		t.Fatal(err)
	}
	return twin
}

// reportArithmetic turns each operation that can wrap or panic into a call.
func reportArithmetic(n *yaml.Node) {
	for _, inner := range n.Content {
		reportArithmetic(inner)
	}
	expr, err := goexpr.Parse(n.Value)
	if err != nil || len(expr.Reads(goexpr.Data))+len(expr.Reads(goexpr.Event)) == 0 {
		return
	}
	var rewrite func(part ast.Node) string
	rewrite = func(part ast.Node) string {
		text := expr.Source(part.Pos(), part.End())
		site, isConstant := fmt.Sprint(n.Line, " ", text), !strings.Contains(text, ".")
		switch part := part.(type) {
		case *ast.UnaryExpr:
			if part.Op == token.SUB {
				return fmt.Sprintf(`op(%q, "-", 0, %s)`, site, rewrite(part.X))
			}
		case *ast.BinaryExpr:
			if !isConstant && slices.Contains([]token.Token{token.ADD, token.SUB, token.MUL, token.QUO, token.REM, token.SHL}, part.Op) {
				return fmt.Sprintf("op(%q, %q, %s, %s)", site, part.Op, rewrite(part.X), rewrite(part.Y))
			}
		}
		var out bytes.Buffer
		cursor := part.Pos()
		ast.Inspect(part, func(inner ast.Node) bool {
			if inner != part && inner != nil {
				out.WriteString(expr.Source(cursor, inner.Pos()) + rewrite(inner))
				cursor = inner.End()
			}
			return inner == part
		})
		return out.String() + expr.Source(cursor, part.End())
	}
	n.Value, n.Style = rewrite(expr.Node), yaml.SingleQuotedStyle
}
