package gopkg

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// An Error is a type error. Places has its own position, then related ones.
type Error struct {
	Message string
	Places  []token.Pos
}

// Parse parses a file that is not on disk.
func (p *Package) Parse(name string, src []byte) (*ast.File, error) {
	return parser.ParseFile(p.fset, name, src, parser.SkipObjectResolution)
}

// Position resolves a position in any of the package's files.
func (p *Package) Position(pos token.Pos) token.Position { return p.fset.Position(pos) }

// Check type-checks the package with more files, filling info if it is not nil.
func (p *Package) Check(extra []*ast.File, info *types.Info) (*types.Package, []Error) {
	var found []Error
	config := types.Config{
		Importer:    p.imports,
		FakeImportC: true, // in case cgo has failed, which is for the compiler to report
		Sizes:       types.SizesFor("gc", p.goarch),
		Error: func(err error) {
			e, _ := errors.AsType[types.Error](err)
			// A leading tab marks the continuation of the error before it.
			if strings.HasPrefix(e.Msg, "\t") && len(found) > 0 {
				last := &found[len(found)-1]
				last.Places = append(last.Places, e.Pos)
				return
			}
			found = append(found, Error{Message: e.Msg, Places: []token.Pos{e.Pos}})
		},
	}
	pkg, _ := config.Check(p.Name, p.fset, slices.Concat(extra, p.Files), info)
	return pkg, found
}
