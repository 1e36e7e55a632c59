// Package typecheck checks a spec's Go source in the package that it will be
// part of, and reports errors at their place in the spec. It imports gopkg,
// names and emit.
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
	"strings"

	"github.com/fsmkit/fsmkit/gen/internal/emit"
	"github.com/fsmkit/fsmkit/gen/internal/gopkg"
	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// Specs checks the types and expressions of each unit, and fills in its facts.
func Specs(pkg *gopkg.Package, units []*emit.Unit, report *source.Report) error {
	var files []*ast.File
	var probes []*probeFile
	for _, u := range units {
		src, err := emit.Draft(u)
		if err != nil {
			return err
		}
		draft, err := pkg.Parse(u.Machine.Go+" draft", src)
		if err != nil {
			return fmt.Errorf("internal error: the declarations of %s do not parse: %w", u.Machine.Text, err)
		}
		f := newProbeFile(u)
		f.declared = pkg.Declared
		syntax, err := pkg.Parse(u.Machine.Go+" probes", f.src.Bytes())
		if err != nil {
			return fmt.Errorf("internal error: the expressions of %s do not parse: %w", u.Machine.Text, err)
		}
		f.link(syntax)
		files, probes = append(files, draft, syntax), append(probes, f)
	}
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Uses: map[*ast.Ident]types.Object{}}
	checked, errs := pkg.Check(files, info)
	for _, f := range probes {
		for _, err := range errs {
			if contains(f.syntax, err.Places[0]) && !report.Full() {
				f.explain(err.Message, pkg.Position(err.Places[0]).Offset, checked, info, report)
			}
		}
		f.learn(info, report)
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
	return nil
}

// Output checks the finished files, for what only shows in the whole: a type
// that contains itself, an initialization cycle, a predeclared name that the
// package has redefined. An error is placed at the name that its declaration
// comes from.
func Output(pkg *gopkg.Package, units []*emit.Unit, sources [][]byte, scope *names.Scope, report *source.Report) error {
	var files []*ast.File
	for i, src := range sources {
		file, err := pkg.Parse(units[i].Machine.Go+" output", src)
		if err != nil {
			return fmt.Errorf("internal error: the code for %s does not parse: %w", units[i].Machine.Text, err)
		}
		files = append(files, file)
	}
	_, errs := pkg.Check(files, nil)
	// The module may not require the runtime until "go mod tidy" has seen the output.
	_, noRuntime := pkg.Importable(names.Impl)
	for i, file := range files {
		for _, err := range errs {
			j := slices.IndexFunc(err.Places, func(pos token.Pos) bool { return contains(file, pos) })
			if j < 0 {
				continue
			}
			declared := declaredAt(file, err.Places[j])
			if noRuntime != nil && (strings.Contains(err.Message, "could not import "+names.FSM) || describesToRuntime(units[i], declared)) {
				continue
			}
			at, ok := scope.Origin(declared)
			if !ok {
				at = units[i].Machine.Pos
			}
			report.Errorf(at, source.TypeError, "the code generated for this would not compile: %s", err.Message)
		}
	}
	return nil
}

// describesToRuntime reports whether a variable is a literal of the runtime's types.
func describesToRuntime(u *emit.Unit, variable string) bool {
	for _, codec := range u.Names.Codecs {
		if variable == codec {
			return true
		}
	}
	return variable == u.Names.Table
}

func contains(file *ast.File, pos token.Pos) bool {
	return file.FileStart <= pos && pos <= file.FileEnd
}

// declaredAt returns the first name of the declaration around pos.
func declaredAt(file *ast.File, pos token.Pos) (name string) {
	first := file.FileEnd
	for _, decl := range file.Decls {
		if decl.Pos() > pos || pos >= decl.End() {
			continue
		}
		for candidate, at := range gopkg.Declares(decl) {
			if at < first {
				name, first = candidate, at
			}
		}
	}
	return name
}
