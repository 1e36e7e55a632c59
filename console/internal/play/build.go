package play

import (
	"context"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"strings"

	"github.com/fsmkit/fsmkit/console/internal/drawing"
	"github.com/fsmkit/fsmkit/console/internal/inspect"
	"github.com/fsmkit/fsmkit/console/internal/pages"
	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/outline"
	"github.com/fsmkit/fsmkit/spec"
)

// A compiler makes builds of the spec in a file. It writes only below temp.
type compiler struct {
	file    string
	options gen.Options
	temp    string
}

// A build is what came of the files at one time.
type build struct {
	sources  sources
	findings []pages.Finding
	// failure says what went wrong, if no finding does.
	failure string

	// program is empty unless the build succeeded.
	program program
	names   names
	spec    specModel
	diagram pages.Diagram
}

// play runs a script on the build's program.
func (b *build) play(ctx context.Context, script inspect.Script) (inspect.Outcome, error) {
	return b.program.play(ctx, b.spec.renamed(script))
}

func (c compiler) build(ctx context.Context) *build {
	b := &build{sources: sources{}}
	if err := c.fill(ctx, b); err != nil {
		b.failure = err.Error()
	}
	return b
}

func (c compiler) fill(ctx context.Context, b *build) error {
	b.sources.add(c.file, c.options.Dir)
	machine, findings, err := spec.Load(c.file)
	for err == nil && b.sources.add(machine.Files()...) {
		machine, findings, err = spec.Load(c.file)
	}
	if err != nil {
		return err
	}
	files, more, err := gen.Generate(c.options, machine)
	b.findings = placed(append(findings, more...))
	if err != nil || len(files) == 0 {
		// The mend may be in a package that this one imports. If those cannot be listed, it is not.
		_, _ = c.list(ctx, "", b.sources)
		return err
	}
	if b.names, err = namesIn(files[0]); err != nil {
		return err
	}
	b.spec = specModel{(*model.Handle)(machine).Machine()}
	b.diagram.Drawing, b.diagram.Err = drawing.Layout(outline.Table(b.spec.Machine))
	b.program, err = c.link(ctx, files[0], b.names, b.sources)
	return err
}

// names are those of the generated package and of the machine's type, which the rest follow from.
type names struct{ Package, Type string }

// namesIn finds the declaration of the definition, such as OrderMachine.
func namesIn(file gen.File) (names, error) {
	parsed, err := parser.ParseFile(token.NewFileSet(), file.Path, file.Content, parser.SkipObjectResolution)
	if err != nil {
		return names{}, err
	}
	for node := range ast.Preorder(parsed) {
		value, ok := node.(*ast.ValueSpec)
		if !ok || len(value.Values) != 1 {
			continue
		}
		_, isCall := value.Values[0].(*ast.CallExpr)
		if name, ok := strings.CutSuffix(value.Names[0].Name, "Machine"); ok && isCall && ast.IsExported(name) {
			return names{parsed.Name.Name, name}, nil
		}
	}
	return names{}, errors.New("the generated file has no definition")
}
