package gen_test

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/fsmkit/fsmkit/internal/testkit/long"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
	"github.com/fsmkit/fsmkit/spec"
)

const (
	plantedArchive = "testdata/tests.planted.txtar"
	seeds          = 10
)

// isError lets warnings by, since specs with bugs in them earn some.
func isError(f spec.Finding) bool { return !f.Warning }

func isSpec(file txtar.File) bool { return path.Ext(file.Name) == ".yaml" }

// noted returns the text after "# key: " in a spec.
func noted(file txtar.File, key string) string {
	if match := regexp.MustCompile(`(?m)^# ` + key + `: (.*)$`).FindSubmatch(file.Data); match != nil {
		return string(match[1])
	}
	return ""
}

// testOf returns the name that goTest gives to the outcome of a spec's test.
func testOf(file txtar.File) string {
	return "planted.Test" + strings.ToUpper(file.Name[:1]) + strings.TrimSuffix(file.Name[1:], ".yaml") + "Spec"
}

func TestPlantedBugsAreFound(t *testing.T) {
	long.Only(t)
	t.Parallel()
	dir, files := scratch.Module(t), filesIn(t, plantedArchive)
	generateFiles(t, files, filepath.Join(dir, "planted"), isError)
	var runs []map[string]outcome
	for i := range seeds {
		// Each walk takes the next seed, so these are far apart.
		runs = append(runs, goTest(t, dir, "-vet=off", scratch.Unoptimised, fmt.Sprintf("-rapid.seed=%d", 1+1000*i)))
	}

	for _, file := range files {
		if !isSpec(file) {
			continue
		}
		found, finds := 0, noted(file, "finds")
		for _, outcomes := range runs {
			switch o := outcomes[testOf(file)]; {
			case o.verdict == "fail" && finds != "" && strings.Contains(o.log, finds):
				found++
			case o.verdict != "pass":
				t.Errorf("%s: want a failure with %q, got %q:\n%s", file.Name, finds, o.verdict, o.log)
			}
		}
		want := seeds
		if fewer, err := strconv.Atoi(noted(file, "seeds")); err == nil {
			want = fewer
		}
		if found < want {
			t.Errorf("%s: %d of %d seeds found the bug, want %d", file.Name, found, seeds, want)
		}
	}
}

// This shows that each failure above comes from the planted bug, and no other.
func TestPlantedSpecsPassOnceFixed(t *testing.T) {
	long.Only(t)
	t.Parallel()
	dir, files := scratch.Module(t), filesIn(t, plantedArchive)
	for i, file := range files {
		if bug, fix, ok := strings.Cut(noted(file, "fix"), " => "); ok {
			files[i].Data = []byte(strings.ReplaceAll(string(file.Data), bug, fix))
		}
	}
	generateFiles(t, files, filepath.Join(dir, "planted"), isError)
	outcomes := goTest(t, dir, "-vet=off", scratch.Unoptimised)
	for _, file := range files {
		if o := outcomes[testOf(file)]; isSpec(file) && o.verdict != "pass" {
			t.Errorf("%s: got %q:\n%s", file.Name, o.verdict, o.log)
		}
	}
}
