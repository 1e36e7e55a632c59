package typecheck

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"github.com/fsmkit/fsmkit/gen/internal/emit"
)

// A meeting is the fields and constants in one condition or assignment, or in
// several that share a field.
type meeting struct {
	fields    []string
	constants []constant.Value
	// computes is false if values are only copied.
	computes bool
}

// groups finds which constants matter to which fields. Giving every constant to
// every field would leave too many combinations to explore.
func (f *probeFile) groups(info *types.Info) []emit.Group {
	var meetings []meeting
	for _, p := range f.probes {
		switch {
		case p.fill != nil:
			meetings = join(meetings, meeting{fields: []string{
				f.unit.Names.Data + "." + p.fill.Field.Go,
				f.unit.Names.EventType(p.use.Event) + "." + p.fill.Arg.Go,
			}})
		case p.field != nil || p.expr().Bad:
		case p.target != nil:
			value := ast.Unparen(p.subject)
			m := meetingIn(value, info)
			m.computes = len(m.fields) > 0 && memberOf(value, info) == ""
			m.fields = append(m.fields, f.unit.Names.Data+"."+p.target.Go)
			meetings = join(meetings, m)
		default:
			for _, condition := range conditions(p.subject) {
				meetings = join(meetings, meetingIn(condition, info))
			}
		}
	}
	var groups []emit.Group
	for _, m := range meetings {
		if m.computes && len(m.fields) > 0 {
			groups = append(groups, m.group())
		}
	}
	slices.SortFunc(groups, func(a, b emit.Group) int { return slices.Compare(a.Fields, b.Fields) })
	return groups
}

// conditions splits an expression at its logical operators.
func conditions(expr ast.Expr) []ast.Expr {
	switch n := ast.Unparen(expr).(type) {
	case *ast.BinaryExpr:
		if n.Op == token.LAND || n.Op == token.LOR {
			return append(conditions(n.X), conditions(n.Y)...)
		}
	case *ast.UnaryExpr:
		if n.Op == token.NOT {
			return conditions(n.X)
		}
	}
	return []ast.Expr{expr}
}

func meetingIn(expr ast.Expr, info *types.Info) meeting {
	m := meeting{computes: true}
	// In data.limits.Max, the member that matters is Max.
	passed := map[ast.Expr]bool{}
	ast.Inspect(expr, func(n ast.Node) bool {
		part, ok := n.(ast.Expr)
		if !ok {
			return true
		}
		if value := info.Types[part].Value; value != nil {
			m.constants = append(m.constants, value)
			return false
		}
		if sel, ok := part.(*ast.SelectorExpr); ok && memberOf(sel, info) != "" {
			if passed[ast.Unparen(sel.X)] = true; !passed[sel] {
				m.fields = append(m.fields, memberOf(sel, info))
			}
		}
		return true
	})
	return m
}

// memberOf returns "Struct.Member" if expr selects a member that a named struct
// declares itself.
func memberOf(expr ast.Expr, info *types.Info) string {
	sel, ok := expr.(*ast.SelectorExpr)
	if !ok {
		return ""
	}
	owner := types.Unalias(info.TypeOf(sel.X))
	if pointer, ok := owner.(*types.Pointer); ok {
		owner = types.Unalias(pointer.Elem())
	}
	if named, ok := owner.(*types.Named); ok {
		if members, ok := named.Underlying().(*types.Struct); ok {
			for member := range members.Fields() {
				if member.Name() == sel.Sel.Name {
					return named.Obj().Name() + "." + member.Name()
				}
			}
		}
	}
	return ""
}

// join adds m to meetings, merged with all those that share a field with it.
func join(meetings []meeting, m meeting) []meeting {
	meetings = slices.DeleteFunc(meetings, func(other meeting) bool {
		shares := slices.ContainsFunc(other.fields, func(field string) bool { return slices.Contains(m.fields, field) })
		if shares {
			// Copying the longer list for each new guard would be quadratic.
			if len(other.constants) > len(m.constants) {
				m.constants, other.constants = other.constants, m.constants
			}
			m = meeting{append(m.fields, other.fields...), append(m.constants, other.constants...), m.computes || other.computes}
		}
		return shares
	})
	slices.Sort(m.fields)
	m.fields = slices.Compact(m.fields)
	return append(meetings, m)
}

func (m meeting) group() emit.Group {
	g := emit.Group{Fields: m.fields}
	var numbers []constant.Value
	for _, value := range m.constants {
		switch value.Kind() {
		case constant.String:
			g.Strings = append(g.Strings, constant.StringVal(value))
		case constant.Int, constant.Float:
			numbers = append(numbers, value)
		}
	}
	slices.Sort(g.Strings)
	g.Strings, g.Numbers = slices.Compact(g.Strings), decimals(numbers)
	return g
}

// decimals returns numbers as text, in order and without repeats.
func decimals(numbers []constant.Value) []string {
	slices.SortFunc(numbers, func(a, b constant.Value) int { return constant.Sign(constant.BinaryOp(a, token.SUB, b)) })
	texts := make([]string, len(numbers))
	for i, number := range numbers {
		if whole := constant.ToInt(number); whole.Kind() == constant.Int && constant.BitLen(whole) <= 64 {
			texts[i] = whole.ExactString()
		} else {
			x, _ := constant.Float64Val(number)
			texts[i] = strconv.FormatFloat(x, 'g', -1, 64)
		}
	}
	return slices.Compact(texts)
}
