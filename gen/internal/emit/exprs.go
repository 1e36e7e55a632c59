package emit

import (
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A snippet is Go source whose references to packages are kept apart, so that
// jennifer can import them.
type snippet []piece

// A piece is source text, or with a path the name of a package's member.
type piece struct{ path, text string }

func text(s string) snippet { return snippet{{text: s}} }

func (s snippet) parenthesized() snippet { return slices.Concat(text("("), s, text(")")) }

func (s snippet) code() *jen.Statement {
	out := jen.Null()
	for _, p := range s {
		if p.path != "" {
			out.Qual(p.path, p.text)
		} else {
			out.Id(p.text)
		}
	}
	return out
}

// inputs says what data.x and event.x stand for in one place.
type inputs struct {
	event *model.Event
	// params has the parameter for each of the event's arguments.
	params map[*model.Field]string
	// data, if it is set, is the source of the struct that has the data fields, in place of the receiver's.
	data string
	// next has the new values that stand in for data fields in an invariant.
	next map[*model.Field]string
	// load is set for an expression that loading evaluates. params then has all that it reads.
	load *model.LoadExpr
}

// A translation rewrites one expression for one place.
type translation struct {
	*emitter
	inputs
	expr *model.Expr
	// copies has the slices that must be protected, and the function that does it.
	copies map[ast.Node]string
}

func (e *emitter) translate(expr *model.Expr, in inputs) translation {
	return translation{e, in, expr, map[ast.Node]string{}}
}

func (e *emitter) goType(field *model.Field) *jen.Statement {
	if field.IsMaintained() {
		return jen.Id(e.n.FieldType(field))
	}
	return e.translate(field.Type, inputs{}).whole().code()
}

func (e *emitter) dataField(field *model.Field) snippet {
	return text(e.n.Receiver + "." + names.DataField + "." + field.Go)
}

func (t translation) whole() snippet { return t.node(t.expr.Node) }

// node copies the source of n, replacing the parts that need it.
func (t translation) node(n ast.Node) snippet {
	var out snippet
	cursor := n.Pos()
	ast.Inspect(n, func(part ast.Node) bool {
		replacement := t.replacement(part)
		if replacement != nil {
			out = slices.Concat(out, text(t.expr.Source(cursor, part.Pos())), replacement)
			cursor = part.End()
		}
		return replacement == nil
	})
	out = append(out, piece{text: t.expr.Source(cursor, n.End())})
	return slices.DeleteFunc(out, func(p piece) bool { return p.text == "" })
}

func (t translation) replacement(n ast.Node) snippet {
	if protect, ok := t.copies[n]; ok {
		delete(t.copies, n)
		return append(snippet{{names.Slices, protect}}, t.node(n).parenthesized()...)
	}
	switch n := n.(type) {
	case *ast.CallExpr:
		if protect := t.protection(n); protect != "" {
			t.copies[n.Args[0]] = protect
		}
	case *ast.BasicLit:
		// go generate would run a directive on a line of a raw string.
		if n.Kind == token.STRING && strings.Contains(n.Value, "\n") {
			value, _ := strconv.Unquote(n.Value)
			return text(strconv.Quote(value))
		}
	case *ast.SelectorExpr:
		if sel, ok := t.expr.Selector(n); ok {
			return t.selector(sel)
		}
	}
	return nil
}

func (t translation) selector(sel goexpr.Selector) snippet {
	if path, ok := t.n.Qualifiers[sel.X]; ok {
		return snippet{{path, sel.Name}}
	}
	if t.load != nil && sel.X == t.load.Input() {
		return text(t.params[model.FindField(t.load.Readable(), sel.Name)])
	}
	if field := t.m.Field(sel.Name); sel.X == goexpr.Data && field != nil {
		if value, ok := t.next[field]; ok {
			return text(value)
		}
		if t.inputs.data != "" {
			return text(t.inputs.data + "." + field.Go)
		}
		return t.dataField(field)
	}
	if sel.X == goexpr.Event && t.event != nil {
		return text(t.params[model.FindField(t.event.Args, sel.Name)])
	}
	return nil
}

// inPlace lists the functions of package slices that return their argument
// after changing its array.
var inPlace = []string{"Compact", "CompactFunc", "Delete", "DeleteFunc", "Insert", "Replace"}

// appenders lists the standard packages with functions that work as append does.
var appenders = []string{"encoding/binary", "encoding/hex", "fmt", names.Slices, "strconv", "unicode/utf16", "unicode/utf8"}

// protection names the function that keeps a call from writing into an array
// that a copy of the machine shares.
func (t translation) protection(call *ast.CallExpr) string {
	if len(call.Args) == 0 || t.isFresh(call.Args[0]) {
		return ""
	}
	switch path, name := t.callee(call); {
	case path == "" && name == "append", slices.Contains(appenders, path) && strings.HasPrefix(name, "Append"):
		return "Clip"
	case path == names.Slices && slices.Contains(inPlace, name):
		return "Clone"
	default:
		return ""
	}
}

func (t translation) isFresh(slice ast.Expr) bool {
	switch slice := ast.Unparen(slice).(type) {
	case *ast.CallExpr:
		path, name := t.callee(slice)
		return path == "" && name == "make" || path == names.Slices && name == "Clone"
	case *ast.Ident:
		return slice.Name == "nil"
	case *ast.CompositeLit:
		return true
	default:
		return false
	}
}

// callee names a function of a package, or with no path one that is built in.
func (t translation) callee(call *ast.CallExpr) (path, name string) {
	fun := ast.Unparen(call.Fun)
	switch generic := fun.(type) {
	case *ast.IndexExpr:
		fun = generic.X
	case *ast.IndexListExpr:
		fun = generic.X
	}
	if id, ok := fun.(*ast.Ident); ok && t.expr.IsFree(id) {
		return "", id.Name
	}
	if sel, ok := t.expr.Selector(fun); ok && t.n.Qualifiers[sel.X] != "" {
		return t.n.Qualifiers[sel.X], sel.Name
	}
	return "", ""
}

func readsData(expr *model.Expr) bool { return len(expr.Reads(goexpr.Data)) > 0 }
