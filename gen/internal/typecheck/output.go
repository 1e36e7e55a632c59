package typecheck

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/gen/internal/gopkg"
	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// Output checks the finished files, for what only shows in the whole: a type
// that contains itself, an initialization cycle, a predeclared name that the
// package has redefined. An error is placed at the name that its declaration
// comes from.
func Output(pkg *gopkg.Package, inputs []Input, scope *names.Scope, report *source.Report) error {
	var files []*ast.File
	for _, input := range inputs {
		file, err := pkg.Parse(input.Machine.Go+" output", input.Source)
		if err != nil {
			return fmt.Errorf("internal error: the code for %s does not parse: %w", input.Machine.Text, err)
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
			if noRuntime != nil && (strings.Contains(err.Message, "could not import "+names.FSM) || describesToRuntime(inputs[i], declared)) {
				continue
			}
			at, ok := scope.Origin(declared)
			if !ok {
				at = inputs[i].Machine.Pos
			}
			report.Errorf(at, source.TypeError, "the code generated for this would not compile: %s", err.Message)
		}
	}
	return nil
}

// describesToRuntime reports whether a declaration is a literal of the runtime's types.
func describesToRuntime(u Input, variable string) bool {
	for _, codec := range u.Names.Codecs {
		if variable == codec {
			return true
		}
	}
	return variable == u.Names.Table || variable == u.Names.Code+".Changes"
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
