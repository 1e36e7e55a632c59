package vet

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/gen/internal/typecheck"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// An impurity is a use of something outside the machine and the event.
type impurity struct {
	// name is the member of the standard library, such as time.Now.
	name string
	outsideFact
}

// An outsideFact is what an expression must not read, with an argument that can
// bring it in.
type outsideFact struct{ what, argument, goType string }

var (
	clock       = outsideFact{"the clock", "now", "time.Time"}
	randomness  = outsideFact{"random numbers", "roll", "int"}
	environment = outsideFact{"the environment", "setting", "string"}
)

// impurityOf returns the zero impurity unless object is one of the standard
// library's ways to read an outside fact.
func impurityOf(object types.Object) impurity {
	if object == nil || object.Pkg() == nil || object.Parent() != object.Pkg().Scope() {
		return impurity{}
	}
	_, isFunc := object.(*types.Func)
	name, found := object.Name(), impurity{name: object.Pkg().Name() + "." + object.Name()}
	among := func(names ...string) bool { return slices.Contains(names, name) }
	switch path := object.Pkg().Path(); {
	case path == "time" && among("Now", "Since", "Until", "After", "AfterFunc", "NewTimer", "NewTicker", "Tick"):
		found.outsideFact = clock
	// A generator that is made from a seed repeats itself.
	case (path == "math/rand" || path == "math/rand/v2") && isFunc && !strings.HasPrefix(name, "New"),
		path == "crypto/rand", path == "hash/maphash" && name == "MakeSeed":
		found.outsideFact = randomness
	case (path == "os" || path == "syscall") && among("Getenv", "LookupEnv", "Environ", "ExpandEnv", "Args", "Hostname", "Getpid", "Getwd",
		"UserHomeDir", "Open", "OpenFile", "ReadFile", "ReadDir", "Stat", "Lstat"):
		found.outsideFact = environment
	default:
		return impurity{}
	}
	return found
}

// impureHelpers has, by the position of its name, each function, method and
// variable of the package that leads to an impurity.
type impureHelpers map[token.Pos]impurity

func findImpureHelpers(files []*ast.File, info *types.Info) impureHelpers {
	impure, users := impureHelpers{}, map[token.Pos][]token.Pos{}
	var queue []token.Pos
	mark := func(helper token.Pos, cause impurity) {
		if _, known := impure[helper]; !known {
			impure[helper], queue = cause, append(queue, helper)
		}
	}
	for _, file := range files {
		eachHelper(file, func(name *ast.Ident, definition ast.Node) {
			for n := range ast.Preorder(definition) {
				id, _ := n.(*ast.Ident)
				if cause := impurityOf(info.Uses[id]); cause.name != "" {
					mark(name.Pos(), cause)
				} else if used := info.Uses[id]; used != nil {
					users[used.Pos()] = append(users[used.Pos()], name.Pos())
				}
			}
		})
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, user := range users[queue[0]] {
			mark(user, impure[queue[0]])
		}
	}
	return impure
}

// eachHelper visits a file's functions with their bodies, and its variables with
// their first values.
func eachHelper(file *ast.File, visit func(name *ast.Ident, definition ast.Node)) {
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			if n.Body != nil {
				visit(n.Name, n.Body)
			}
			return false
		case *ast.ValueSpec:
			for i, name := range n.Names {
				if len(n.Values) > 0 {
					visit(name, n.Values[min(i, len(n.Values)-1)])
				}
			}
			return false
		default:
			return true
		}
	})
}

// warnImpure reports the first part of an expression that reads an outside fact.
func warnImpure(expr *typecheck.Expr, info *types.Info, helpers impureHelpers, report *source.Report) {
	if allowsImpure(expr.Place) {
		return
	}
	for n := range ast.Preorder(expr.Syntax) {
		id, _ := n.(*ast.Ident)
		used := info.Uses[id]
		if used == nil {
			continue
		}
		cause, subject := impurityOf(used), ""
		if through, ok := helpers[used.Pos()]; ok {
			cause, subject = through, id.Name+" uses "+through.name+", which"
		} else if subject = cause.name; subject == "" {
			continue
		}
		report.Warnf(expr.PosOf(id), source.ImpureExpression, "%s reads %s, so %s", subject, cause.what, advice(expr.Place, cause.outsideFact))
		return
	}
}

func allowsImpure(place typecheck.Place) bool {
	if x := place.Load; x != nil {
		return x.State != nil && x.State.Allows(source.ImpureExpression) || x.Event != nil && slices.Contains(x.Event.Allow, source.ImpureExpression)
	}
	if place.Row != nil && place.Row.Auto {
		return !place.Row.Any && !slices.ContainsFunc(place.Row.From, func(s *model.State) bool { return !s.Allows(source.ImpureExpression) })
	}
	if place.Row != nil {
		return !slices.ContainsFunc(place.Row.Events, func(e *model.Event) bool { return !slices.Contains(e.Allow, source.ImpureExpression) })
	}
	owner := cmp.Or(place.TimeoutOf, place.State)
	return owner != nil && owner.Allows(source.ImpureExpression)
}

func advice(place typecheck.Place, fact outsideFact) string {
	argument := fmt.Sprintf("args: {%s: %s}", fact.argument, fact.goType)
	switch {
	case place.Row != nil && place.Row.Auto:
		return fmt.Sprintf("a replay of this move can end differently, and nothing tries the row when that changes; give an event an argument, as in %s, and set a field from it", argument)
	case place.Row != nil:
		return fmt.Sprintf("a replay of this move can end differently; give the event an argument, as in %s, and read event.%s", argument, fact.argument)
	case place.Target != nil:
		return fmt.Sprintf("a replay can give the field another value; give an event an argument, as in %s, and set the field from it", argument)
	case place.Load != nil:
		return "what was stored can load differently each time, and in each process; use a fixed value, or one that follows from the stored fields"
	case place.TimeoutOf != nil:
		return fmt.Sprintf("one machine can get different deadlines; give an event an argument, as in %s, and set a field from it", argument)
	default:
		return fmt.Sprintf("a machine that was saved may fail to load; give an event an argument, as in %s, and test it in a guard", argument)
	}
}
