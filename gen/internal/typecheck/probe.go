package typecheck

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"sort"

	"github.com/fsmkit/fsmkit/gen/internal/gopkg"
	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A probeFile is Go that is never written out. It has a declaration for each
// type and expression of a spec, close enough to the original that the type
// checker's messages read well and can be placed exactly.
type probeFile struct {
	Input
	src    bytes.Buffer
	probes []*probe // in the order of their declarations
	seen   map[use]bool
	syntax *ast.File
	// declared has the names in all the package's files, in this build or not.
	declared map[string]token.Position
	// variables has the one that stands for each field which loading reads or computes.
	variables map[*model.Field]string
}

// A probe is one declaration, of one of three kinds.
type probe struct {
	// use and Place are set for an expression.
	use use
	Place
	// field is set for a field's type.
	field *model.Field
	// fill is set for an argument that fills a field.
	fill *Fill
	// failed reports that it has a type error.
	failed bool

	start int
	// subject is the syntax of its type or expression, once the file is parsed.
	subject ast.Expr
	// anchors pair offsets in the file with offsets in the spec's text.
	anchors []anchor
	// spelled pairs each rewritten selector with the way it was written.
	spelled []string
}

type anchor struct{ file, text int }

func (p *probe) expr() *model.Expr {
	if p.field != nil {
		return p.field.Type
	}
	return p.use.expr
}

// textOffset maps an offset in the file to one in the expression.
func (p *probe) textOffset(offset int) int {
	at := 0
	for _, a := range p.anchors {
		if a.file <= offset {
			at = a.text + offset - a.file
		}
	}
	return at
}

func newProbeFile(pkg *gopkg.Package, u Input) *probeFile {
	f := &probeFile{Input: u, seen: map[use]bool{}, declared: pkg.Declared}
	m := u.Machine
	fmt.Fprintf(&f.src, "package %s\n", pkg.Name)
	for _, name := range slices.Sorted(maps.Keys(u.Names.Qualifiers)) {
		fmt.Fprintf(&f.src, "import %s %q\n", name, u.Names.Qualifiers[name])
	}
	// Under a name that no spec would use, so that it cannot lean on this import.
	fmt.Fprintf(&f.src, "import _time_ %q\n", names.Time)

	loads := m.LoadExprs()
	f.nameVariables(loads)
	for field := range m.Declarations() {
		if !field.Type.Bad {
			f.write(&probe{field: field}, "var "+cmp.Or(f.variables[field], "_")+" ", "\n")
		}
	}
	for _, row := range m.Rows {
		f.addRow(row)
	}
	for _, invariant := range m.Invariants {
		f.addUse(&probe{use: use{expr: invariant.Expr}, Place: Place{State: invariant.State}}, "var _ bool")
	}
	for _, s := range m.RootAndStates() {
		for _, field := range s.Started {
			f.addUse(&probe{use: use{expr: field.Start}, Place: Place{State: s, Target: m.Field(field.Text)}}, "data."+field.Go)
		}
	}
	for s, t := range m.Timeouts() {
		destination := "var _ _time_.Duration"
		if t.At {
			destination = "var _ _time_.Time"
		}
		if t.Expr != nil {
			f.addUse(&probe{use: use{expr: t.Expr}, Place: Place{TimeoutOf: s}}, destination)
		}
	}
	for _, event := range m.Events {
		f.addFills(event)
	}
	for _, x := range loads {
		f.addLoad(x)
	}
	return f
}

func (f *probeFile) addRow(row *model.Row) {
	events := row.Events
	if len(events) == 0 {
		events = []*model.Event{nil}
	}
	for _, event := range events {
		for _, guard := range row.Guards {
			if guard.If != nil {
				f.addUse(&probe{use: useOf(guard.If, event), Place: Place{Row: row}}, "var _ bool")
			}
		}
		for _, set := range row.Set {
			f.addUse(&probe{use: useOf(set.Expr, event), Place: Place{Row: row, Target: set.Field}}, "data."+set.Field.Go)
		}
	}
}

func (f *probeFile) addUse(p *probe, destination string) {
	unknownEvent := p.use.event == nil && len(p.use.expr.Reads(goexpr.Event)) > 0
	if p.use.expr.Bad || unknownEvent || f.seen[p.use] {
		return
	}
	f.seen[p.use] = true
	f.write(p, f.function(p.use.event)+destination+" = ", "\n}\n")
}

// addFills checks each argument that fills a field of the same name.
func (f *probeFile) addFills(event *model.Event) {
	done := map[*model.Field]bool{}
	for _, cell := range event.Cells {
		for _, route := range cell.Routes {
			for _, assign := range route.Assigns {
				if assign.Arg != nil && !done[assign.Arg] {
					done[assign.Arg] = true
					f.probes = append(f.probes, &probe{fill: &Fill{event, assign}, start: f.src.Len()})
					fmt.Fprintf(&f.src, "%sdata.%s = event.%s }\n", f.function(event), assign.Field.Go, assign.Arg.Go)
				}
			}
		}
	}
}

func (f *probeFile) function(event *model.Event) string {
	if event == nil {
		return fmt.Sprintf("func _(data %s) { ", f.Names.Data)
	}
	return fmt.Sprintf("func _(data %s, event %s) { ", f.Names.Data, f.Names.EventType(event))
}

// write copies a probe's expression between two texts, with Go names for fields.
func (f *probeFile) write(p *probe, before, after string) {
	p.start = f.src.Len()
	f.probes = append(f.probes, p)
	f.src.WriteString(before)
	expr := p.expr()
	cursor := expr.Node.Pos()
	p.anchors = []anchor{{f.src.Len(), expr.Offset(cursor)}}
	for n := range ast.Preorder(expr.Node) {
		sel, ok := expr.Selector(n)
		if field := f.selected(sel, p); ok && field != nil {
			text, name, spelled := expr.Source(cursor, sel.Node.Sel.Pos()), field.Go, sel.X+"."+field.Go
			if p.Load != nil {
				text, name, spelled = expr.Source(cursor, n.Pos()), f.variables[field], f.variables[field]
			}
			f.src.WriteString(text + name)
			cursor = n.End()
			p.anchors = append(p.anchors, anchor{f.src.Len(), expr.Offset(cursor)})
			p.spelled = append(p.spelled, spelled, sel.X+"."+sel.Name)
		}
	}
	f.src.WriteString(expr.Source(cursor, expr.Node.End()) + after)
}

func (f *probeFile) selected(sel goexpr.Selector, p *probe) *model.Field {
	switch {
	case p.Load != nil && sel.X == p.Load.Input():
		return model.FindField(p.Load.Readable(), sel.Name)
	case sel.X == goexpr.Data:
		return f.Machine.Field(sel.Name)
	case sel.X == goexpr.Event && p.use.event != nil:
		return model.FindField(p.use.event.Args, sel.Name)
	default:
		return nil
	}
}

// at returns the probe that holds an offset, or nil if it is in the imports.
func (f *probeFile) at(offset int) *probe {
	i := sort.Search(len(f.probes), func(i int) bool { return f.probes[i].start > offset })
	if i == 0 {
		return nil
	}
	return f.probes[i-1]
}

// link gives each probe its part of the parsed file.
func (f *probeFile) link(syntax *ast.File) {
	f.syntax = syntax
	for i, decl := range syntax.Decls[len(syntax.Decls)-len(f.probes):] {
		f.probes[i].subject = subjectOf(decl)
	}
}

func subjectOf(decl ast.Decl) ast.Expr {
	if function, ok := decl.(*ast.FuncDecl); ok {
		switch statement := function.Body.List[0].(type) {
		case *ast.AssignStmt:
			return statement.Rhs[0]
		case *ast.DeclStmt:
			return statement.Decl.(*ast.GenDecl).Specs[0].(*ast.ValueSpec).Values[0]
		}
	}
	return decl.(*ast.GenDecl).Specs[0].(*ast.ValueSpec).Type
}

// isNamedBool reports whether p is a condition of a type such as "type Flag bool".
func (p *probe) isNamedBool(info *types.Info) bool {
	_, named := types.Unalias(info.TypeOf(p.subject)).(*types.Named)
	return named && p.use.expr != nil && p.Target == nil && p.TimeoutOf == nil && (p.Load == nil || p.Load.Target == nil) && BasicInfo(info.TypeOf(p.subject))&types.IsBoolean != 0
}

// unchecked returns the types and expressions that the checker gave no type.
func (f *probeFile) unchecked(info *types.Info) []*model.Expr {
	var exprs []*model.Expr
	for _, p := range f.probes {
		if p.fill != nil || f.Machine.Broken {
			continue
		}
		if t := info.TypeOf(p.subject); t == nil || t.Underlying() == types.Typ[types.Invalid] {
			exprs = append(exprs, p.expr())
		}
	}
	return exprs
}
