package gen

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/gen/internal/gopkg"
	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

func fileName(m *model.Machine) string { return names.FileStem(m) + "_fsm.go" }

func testFileName(m *model.Machine) string { return names.FileStem(m) + "_fsm_test.go" }

func (c *compilation) loadPackage() (*gopkg.Package, error) {
	var replaced []string
	imports := slices.Clone(names.Support)
	for _, m := range c.machines {
		name := fileName(m)
		if i := slices.Index(replaced, name); i >= 0 && c.machines[i].Go != m.Go {
			other := c.machines[i]
			c.report.Errorf(m.Pos, source.NameClash, "machine %q and machine %q at %s would both be written to %s; rename one", m.Text, other.Text, other.Pos, name)
		}
		replaced = append(replaced, name)
		for _, imported := range m.Imports {
			imports = append(imports, imported.Path)
		}
	}
	if c.options.Tests {
		for _, m := range c.machines {
			replaced = append(replaced, testFileName(m))
		}
	}
	for _, name := range replaced {
		if err := checkReplaceable(filepath.Join(c.dir, name)); err != nil {
			return nil, err
		}
	}
	return gopkg.Load(gopkg.Options{
		Dir: c.dir, Name: c.options.Package, Replaced: replaced, Imports: imports,
		Tags: strings.FieldsFunc(c.options.Tags, func(r rune) bool { return r == ',' || r == ' ' }),
	}, &c.report)
}

func checkReplaceable(path string) error {
	old, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !isGenerated(old):
		return fmt.Errorf("%s has no generated-code header, so it will not be overwritten; move it away, or rename the machine", path)
	default:
		return nil
	}
}

// isGenerated goes by Go's convention, which looks only above the package clause.
func isGenerated(src []byte) bool {
	file, _ := parser.ParseFile(token.NewFileSet(), "", src, parser.PackageClauseOnly|parser.ParseComments)
	return ast.IsGenerated(file)
}
