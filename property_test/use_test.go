package property_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/testkit/long"
	"github.com/fsmkit/fsmkit/internal/testkit/randomspec"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
	"github.com/fsmkit/fsmkit/spec"
)

// No name or text of a random spec has this prefix, so it can be taken out of what a use prints.
const usePrefix = "zq_"

var withoutPrefix = strings.NewReplacer(usePrefix, "", "data.Zq", "data.")

type useScript struct {
	Machine string
	Data    map[string]any
	Events  []useEvent
}

type useEvent struct {
	Name string
	Args map[string]any
}

// A spec that is used moves, refuses, keeps its clocks and saves itself just as it does alone,
// until it finishes. Both are generated into one package, so they also share their types.
func TestAUsedSpecBehavesAsItDoesAlone(t *testing.T) {
	long.Only(t)
	t.Setenv("GOWORK", "off")
	dir := scratch.Module(t)
	scratch.Go(t, dir, "mod", "edit", "-module", "github.com/fsmkit/fsmkit/player")
	models := buildUses(t, dir)

	var scripts bytes.Buffer
	const walks = 100
	for i, m := range models {
		for walk := range walks {
			for _, name := range []string{m.Go, "Host" + m.Go} {
				script := drawUseScript(rand.New(rand.NewPCG(uint64(i), uint64(walk))), m, name)
				noError(t, json.NewEncoder(&scripts).Encode(script))
			}
		}
	}
	cmd := exec.Command(filepath.Join(dir, "player.exe"))
	cmd.Stdin, cmd.Stderr = &scripts, os.Stderr
	out, err := cmd.Output()
	noError(t, err)
	results, moves := json.NewDecoder(bytes.NewReader(out)), 0
	for _, m := range models {
		for range walks {
			var alone, used []string
			noError(t, results.Decode(&alone))
			noError(t, results.Decode(&used))
			moves += compareUse(t, m, alone, used)
		}
	}
	t.Log(moves, "moves of", len(models), "specs")
	if moves < walks*len(models) {
		t.Error("the walks hardly moved")
	}
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// buildUses builds testdata/use_player.go with random specs, and a host for each. It returns the former.
func buildUses(t *testing.T, dir string) (models []*model.Machine) {
	var machines []*spec.Machine
	var list string
	for _, number := range randomspec.Numbers(1) {
		drawn := drawSpec(number)
		randomspec.Parse(t, drawn, spec.Parse) // for its false claims to be taken out
		name := fmt.Sprint("spec", number, ".yaml")
		scratch.Write(t, filepath.Join(dir, name), drawn.YAML())
		alone, _, err := spec.Load(filepath.Join(dir, name))
		noError(t, err)
		m := (*model.Handle)(alone).Machine()
		host, findings := spec.Parse(filepath.Join(dir, "host.yaml"), fmt.Appendf(nil, "machine: host%d\ngo: Host%s\ninitial: zq\nstates: {zq: {use: %s}}", number, m.Go, name))
		findings = slices.DeleteFunc(findings, func(f spec.Finding) bool { return f.Warning })
		if len(findings) > 0 {
			// The manual has the two things that a spec may do only alone.
			if findings[0].Rule != "set-twice" && !strings.Contains(findings[0].Message, "in place of any") {
				t.Errorf("%v\n%s", findings, drawn.YAML())
			}
			t.Log(name, "cannot be used")
			continue
		}
		models, machines = append(models, m), append(machines, alone, host)
		list += fmt.Sprintf("%[1]q: {%[1]sMachine, New%[1]s},\n%[2]q: {%[2]sMachine, New%[2]s},\n", m.Go, "Host"+m.Go)
	}
	files, findings, err := gen.Generate(gen.Options{Dir: dir, Package: "main"}, machines...)
	if err != nil || len(files) == 0 {
		t.Fatal(err, findings)
	}
	player, err := os.ReadFile("testdata/use_player.go")
	noError(t, err)
	player = fmt.Appendf(player, "var machines = map[string]machine{\n%s}\n", list)
	for _, file := range append(files, gen.File{Path: filepath.Join(dir, "main.go"), Content: player}) {
		scratch.Write(t, file.Path, file.Content)
	}
	scratch.Go(t, dir, "build", scratch.Unoptimised, "-ldflags=-s", "-o", "player.exe")
	return models
}

func drawUseScript(random *rand.Rand, m *model.Machine, name string) useScript {
	prefix := usePrefix
	if name == m.Go {
		prefix = ""
	}
	values := func(fields []*model.Field, prefix string) map[string]any {
		drawn := map[string]any{}
		for _, field := range fields {
			n := random.IntN(6)
			size := []string{"small", "no fit", "xl"}[n%3]
			drawn[prefix+field.Text] = map[string]any{
				"int": n, "string": "ab"[:n%3], "bool": n%2 == 0, "[]int": []int{1, 2}[:n%3], "time.Time": fmt.Sprintf("1970-01-01T00:00:0%dZ", n),
				"Size": size, "Label": map[string]any{"count": n, "size": size},
			}[strings.TrimRight(field.Type.Text, "0123456789")]
		}
		return drawn
	}
	script := useScript{Machine: name, Data: values(m.Fields, prefix)}
	for range 15 {
		event := m.Events[random.IntN(len(m.Events))]
		script.Events = append(script.Events, useEvent{prefix + event.Text, values(event.Args, "")})
	}
	return script
}

// compareUse returns the number of moves that it has compared.
func compareUse(t *testing.T, m *model.Machine, alone, used []string) (moves int) {
	t.Helper()
	for i, want := range alone {
		got := withoutPrefix.Replace(used[i])
		// A machine that finishes drops its records and its clocks. A state that is done keeps them.
		finished := slices.ContainsFunc(m.Root.Children, func(s *model.State) bool {
			name, _ := json.Marshal(s.Text)
			return s.Final && strings.HasPrefix(want, `{"state":`+string(name))
		})
		if finished {
			want, _, _ = strings.Cut(want, `"data":{`)
			got, _, _ = strings.Cut(got, `"data":{`)
		}
		if got != want {
			t.Fatalf("%s, after\n%s\nalone: %s\nused:  %s", m.Pos.File.Name, strings.Join(alone[:i], "\n"), want, got)
		}
		if finished {
			break
		}
		if strings.HasPrefix(want, "[") {
			moves++
		}
	}
	return moves
}
