package schema_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/fsmkit/fsmkit/integration/internal/tools"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
)

// firstType finds the machine's name, from which json2ts has taken any accents.
var firstType = regexp.MustCompile(`export type (\S+) =`)

// testTypeScript takes the steps of docs/command.md. tsc then checks testdata/narrow.ts,
// and some of what each machine wrote against its types.
func testTypeScript(t *testing.T, p *player, written []value) {
	tools.NeedNode(t)
	dir := t.TempDir()
	narrow, err := os.ReadFile("testdata/narrow.ts")
	must(t, err)
	scratch.Write(t, filepath.Join(dir, "narrow.ts"), narrow)
	scratch.Write(t, filepath.Join(dir, "tsconfig.json"), []byte(`{"compilerOptions": {"strict": true, "noEmit": true, "types": []}}`))
	scratch.Write(t, filepath.Join(dir, "schemas", "Wide.json"), regions(t, 30).text)
	for name, e := range p.exports {
		scratch.Write(t, filepath.Join(dir, "schemas", name+".json"), e.text)
	}
	npx(t, dir, "json2ts", "--unreachableDefinitions", "-i", "schemas", "-o", "types")

	var values []byte
	for name := range p.exports {
		types, err := os.ReadFile(filepath.Join(dir, "types", name+".d.ts"))
		must(t, err)
		values = fmt.Appendf(values, "import type {%[2]s as %[1]s, %[2]sEvent as %[1]sEvent} from './types/%[1]s';\n", name, firstType.FindSubmatch(types)[1])
	}
	for i := 0; i < len(written); i += 7 {
		v := written[i]
		if v.IsEvent {
			v.Machine += "Event"
		}
		values = fmt.Appendf(values, "export const value%d: %s = %s;\n", i, v.Machine, v.JSON)
	}
	scratch.Write(t, filepath.Join(dir, "values.ts"), values)
	npx(t, dir, "tsc")
}

// npx runs a program of this directory's npm packages in another.
func npx(t *testing.T, dir, program string, args ...string) {
	path, err := filepath.Abs(filepath.Join("node_modules", ".bin", program))
	must(t, err)
	cmd := exec.Command(path, args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%.3000s", program, err, out)
	}
}
