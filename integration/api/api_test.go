// Package api_test keeps the API that users may call from breaking. Each line of api.txt is
// a promise: lines may be added, with FSMKIT_UPDATE=1, but never removed.
package api_test

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/fsmkit/fsmkit/internal/testkit/golden"
)

const (
	fsmkit   = "github.com/fsmkit/fsmkit"
	promises = "testdata/api.txt"
)

// notForUsers matches the comment of a function that is exported only because fsmkit needs it.
var notForUsers = regexp.MustCompile(`for generated code|for fsmkit's own packages`)

// hiddenFunctions returns where the functions with such a comment are declared.
func hiddenFunctions(loaded []*packages.Package) map[token.Pos]bool {
	hidden := map[token.Pos]bool{}
	for _, pkg := range loaded {
		for _, file := range pkg.Syntax {
			for _, decl := range file.Decls {
				if f, ok := decl.(*ast.FuncDecl); ok && notForUsers.MatchString(f.Doc.Text()) {
					hidden[f.Name.Pos()] = true
				}
			}
		}
	}
	return hidden
}

func isForUsers(pkg *packages.Package) bool {
	return pkg.Name != "main" && !strings.Contains(pkg.PkgPath+"/", "/internal/") && !strings.Contains(pkg.PkgPath+"/", "impl/")
}

func TestExportedAPI(t *testing.T) {
	var features []string
	for _, dir := range []string{"../..", "../../console", "../../fsm/store/riverwork", "../../fsm/store/otelstore", "../../fsm/store/pgxstore", "../../supervisor/mcptasks"} {
		loaded, err := packages.Load(&packages.Config{Dir: dir, Mode: packages.NeedName | packages.NeedTypes | packages.NeedSyntax}, "./...")
		if err != nil || packages.PrintErrors(loaded) > 0 {
			t.Fatal("loading the packages:", err)
		}
		hidden := hiddenFunctions(loaded)
		for _, pkg := range loaded {
			if isForUsers(pkg) {
				features = append(features, packageFeatures(pkg.Types, hidden)...)
			}
		}
	}
	slices.Sort(features)

	promised, err := os.ReadFile(promises)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(promised)) {
		// A method that a value has, its pointer has too.
		_, onValue := slices.BinarySearch(features, strings.Replace(line, "method (*", "method (", 1))
		if i, kept := slices.BinarySearch(features, line); !kept && (onValue || onlyGainedMethods(line, features)) {
			features = slices.Insert(features, i, line)
		} else if !kept {
			t.Errorf("broken promise: %s", line)
		}
	}
	if !t.Failed() {
		golden.Check(t, promises, []byte(strings.Join(features, "")))
	}
}

// onlyGainedMethods reports whether promise is of store.Store or an alias of it, the one
// interface that may grow, and today's has all of its methods.
func onlyGainedMethods(promise string, features []string) bool {
	name, methods, _ := strings.Cut(strings.TrimSuffix(promise, "}\n"), " interface{")
	return strings.Contains(name, ": type Store") && slices.ContainsFunc(features, func(feature string) bool {
		today, ok := strings.CutPrefix(strings.TrimSuffix(feature, "}\n"), name+" interface{")
		has := strings.Split(today, "; ")
		return ok && !slices.ContainsFunc(strings.Split(methods, "; "), func(method string) bool { return !slices.Contains(has, method) })
	})
}

// A lister collects the lines of one package.
type lister struct {
	pkg    *types.Package
	hidden map[token.Pos]bool
	lines  []string
}

func packageFeatures(pkg *types.Package, hidden map[token.Pos]bool) []string {
	l := &lister{pkg: pkg, hidden: hidden}
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if !object.Exported() || hidden[object.Pos()] {
			continue
		}
		switch object := object.(type) {
		case *types.TypeName:
			l.addType(object)
		case *types.Func:
			l.add("func %s%s", name, l.signature(object.Signature()))
		case *types.Const:
			l.add("const %s %s", name, l.name(object.Type()))
		default:
			l.add("var %s %s", name, l.name(object.Type()))
		}
	}
	return l.lines
}

func (l *lister) add(format string, args ...any) {
	l.lines = append(l.lines, strings.TrimPrefix(l.pkg.Path(), fsmkit+"/")+": "+fmt.Sprintf(format, args...)+"\n")
}

func (l *lister) addType(object *types.TypeName) {
	t, name := object.Type(), object.Name()
	switch underlying := t.Underlying().(type) {
	case *types.Struct:
		l.add("type %s struct", l.name(t))
		if canCompare(t) {
			l.add("comparable %s", name)
		}
		for field := range underlying.Fields() {
			if field.Exported() {
				l.add("field %s.%s %s", name, field.Name(), l.name(field.Type()))
			}
		}
	case *types.Interface:
		// On one line, because a new method breaks those who implement it.
		l.add("type %s %s", l.name(t), l.name(underlying))
	default:
		l.add("type %s %s", l.name(t), l.name(underlying))
	}
	onValue := types.NewMethodSet(t)
	for selection := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if method := selection.Obj().(*types.Func); method.Exported() && !l.hidden[method.Pos()] {
			star := "*"
			if onValue.Lookup(nil, method.Name()) != nil {
				star = ""
			}
			l.add("method (%s%s) %s%s", star, name, method.Name(), l.signature(method.Signature()))
		}
	}
}

// canCompare reports whether values of t work with ==, given that its type arguments do.
func canCompare(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Struct:
		return !slices.ContainsFunc(slices.Collect(t.Fields()), func(field *types.Var) bool { return !canCompare(field.Type()) })
	case *types.Array:
		return canCompare(t.Elem())
	default:
		return types.Comparable(t)
	}
}

// signature leaves out the names of parameters, which are free to change.
func (l *lister) signature(s *types.Signature) string {
	unnamed := func(tuple *types.Tuple) *types.Tuple {
		var variables []*types.Var
		for v := range tuple.Variables() {
			variables = append(variables, types.NewParam(v.Pos(), v.Pkg(), "", v.Type()))
		}
		return types.NewTuple(variables...)
	}
	var constraints []string
	for param := range s.TypeParams().TypeParams() {
		constraints = append(constraints, l.name(param)+" "+l.name(param.Constraint()))
	}
	plain := strings.TrimPrefix(l.name(types.NewSignatureType(nil, nil, nil, unnamed(s.Params()), unnamed(s.Results()), s.Variadic())), "func")
	if len(constraints) == 0 {
		return plain
	}
	return "[" + strings.Join(constraints, ", ") + "]" + plain
}

func (l *lister) name(t types.Type) string {
	return types.TypeString(t, func(other *types.Package) string {
		if other == l.pkg {
			return ""
		}
		return other.Name()
	})
}
