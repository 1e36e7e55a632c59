// Package typecheck checks a spec's Go source in the package that it will be
// part of, and reports errors at their place in the spec. It imports gopkg and
// names.
//
// Errors in the package's own files are left to the compiler, unless a spec
// depends on the faulty declaration. Those files may well use names that another
// spec has yet to generate, or that an edit has just removed.
package typecheck

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/fsmkit/fsmkit/gen/internal/gopkg"
	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// An Input is a machine, and Go source that has been generated for it.
type Input struct {
	Machine *model.Machine
	Names   *names.Machine
	Source  []byte
}

// Specs checks the types and expressions of each machine against its Source,
// which needs only the declarations. It returns a Spec for each input.
func Specs(pkg *gopkg.Package, inputs []Input, report *source.Report) ([]*Spec, error) {
	var files []*ast.File
	var probes []*probeFile
	for _, u := range inputs {
		draft, err := pkg.Parse(u.Machine.Go+" draft", u.Source)
		if err != nil {
			return nil, fmt.Errorf("internal error: the declarations of %s do not parse: %w", u.Machine.Text, err)
		}
		f := newProbeFile(pkg, u)
		syntax, err := pkg.Parse(u.Machine.Go+" probes", f.src.Bytes())
		if err != nil {
			return nil, fmt.Errorf("internal error: the expressions of %s do not parse: %w", u.Machine.Text, err)
		}
		f.link(syntax)
		files, probes = append(files, draft, syntax), append(probes, f)
	}
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Uses: map[*ast.Ident]types.Object{}}
	checked, errs := pkg.Check(files, info)
	var specs []*Spec
	for _, f := range probes {
		for _, err := range errs {
			if contains(f.syntax, err.Places[0]) && !report.Full() {
				f.explain(err.Message, pkg.Position(err.Places[0]).Offset, checked, info, report)
			}
		}
		specs = append(specs, f.typed(checked, info))
	}
	// The checker is silent about what depends on a declaration that has an error.
	cause := slices.IndexFunc(errs, func(err gopkg.Error) bool {
		return !slices.ContainsFunc(files, func(file *ast.File) bool { return contains(file, err.Places[0]) })
	})
	if cause >= 0 && !report.Failed() {
		for _, f := range probes {
			for _, expr := range f.unchecked(info) {
				report.Errorf(expr.Pos, source.TypeError, "cannot check this until the package's own errors are mended, such as %s: %s",
					pkg.Position(errs[cause].Places[0]), errs[cause].Message)
			}
		}
	}
	return specs, nil
}

func contains(file *ast.File, pos token.Pos) bool {
	return file.FileStart <= pos && pos <= file.FileEnd
}
