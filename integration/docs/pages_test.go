package docs_test

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
	"github.com/fsmkit/fsmkit/spec"
)

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

var ellipsis = regexp.MustCompile(`(?m)^\s*(//|#) \.\.\.$`)

// isExcerpt reports whether source has the block's parts in order.
func isExcerpt(b block, source string) bool {
	for _, part := range ellipsis.Split(b.text, -1) {
		var found bool
		if _, source, found = strings.Cut(source, squeeze(part)); !found {
			return false
		}
	}
	return true
}

// Go and YAML that no walkthrough runs is either a whole spec, which must
// compile, or taken from a file that other tests compile.
func TestCodeIsCompiled(t *testing.T) {
	t.Parallel()
	files := sources(t)
	for _, texts := range files {
		for i, text := range texts {
			texts[i] = squeeze(text)
		}
	}
	for _, page := range pages(t) {
		for _, b := range blocks(t, page) {
			switch {
			case b.title != "" || files[b.language] == nil:
			case slices.ContainsFunc(files[b.language], func(source string) bool { return isExcerpt(b, source) }):
			case b.language == "yaml" && strings.HasPrefix(b.text, "machine:"):
				m, findings := spec.Parse(page, []byte(b.text))
				_, more, err := gen.Generate(gen.Options{Dir: scratch.Module(t), Package: "docs"}, m)
				if findings = append(findings, more...); err != nil || len(findings) > 0 {
					t.Errorf("%s has a spec that is not clean: %v %v\n%s", page, err, findings, b.text)
				}
			default:
				t.Errorf("%s shows code that is in no file:\n%s", page, b.text)
			}
		}
	}
}

func TestREADMEShowsCurrentPictures(t *testing.T) {
	shown := blocks(t, "README.md")
	for name, text := range map[string]string{shown[0].title: shown[0].text, "tasks.yaml": read(t, "tasks.yaml")} {
		m, _ := spec.Parse(name, []byte(text))
		diagram, err := gen.Diagram(gen.DiagramOptions{}, m)
		if err != nil || !slices.Contains(shown, block{language: "mermaid", text: string(diagram)}) {
			t.Errorf("the README needs the current diagram of %s: %v\n%s", name, err, diagram)
		}
	}
}

func TestEveryRuleIsExplained(t *testing.T) {
	rules := regexp.MustCompile(`Rule = "(.+)"`).FindAllStringSubmatch(read(t, "internal/compiler/source/rules.go"), -1)
	if len(rules) == 0 {
		t.Fatal("found no rules")
	}
	page := read(t, "docs/findings.md")
	for _, rule := range rules {
		if !strings.Contains(page, "| `"+rule[1]+"` |") {
			t.Errorf("docs/findings.md lacks %s", rule[1])
		}
	}
}

var (
	link    = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	code    = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	heading = regexp.MustCompile(`(?m)^#+ (.+)$`)
	dropped = regexp.MustCompile(`[^\w -]`)
)

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(read(t, page), ""), -1) {
			target, anchor := page, match[2]
			if match[1] != "" {
				target = path.Join(path.Dir(page), match[1])
			}
			if _, err := os.Stat(filepath.Join(root, target)); err != nil {
				t.Errorf("%s: %v", page, err)
				continue
			}
			isAnchor := func(h []string) bool {
				return strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == anchor
			}
			if anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(read(t, target), -1), isAnchor) {
				t.Errorf("%s: %s has no heading %s", page, target, anchor)
			}
		}
	}
}

func TestIndexListsEveryPage(t *testing.T) {
	for _, page := range pages(t) {
		name, inDocs := strings.CutPrefix(page, "docs/")
		if inDocs && page != index && !strings.Contains(read(t, index), "("+name+")") {
			t.Errorf("%s does not list %s", index, page)
		}
	}
}
