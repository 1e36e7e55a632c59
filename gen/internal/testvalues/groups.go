package testvalues

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"github.com/fsmkit/fsmkit/gen/internal/typecheck"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A cluster is the fields and constants of one condition or assignment, or of
// several that share a field.
type cluster struct {
	fields    []string
	constants []constant.Value
	// computes is false if values are only copied.
	computes bool
}

// groups finds which constants matter to which fields. Giving every constant to
// every field would leave too many combinations to explore.
func groups(s *typecheck.Spec) []Group {
	var clusters []cluster
	for _, expr := range s.Exprs {
		if expr.Load != nil {
			// Each field stays in a group of its own, so that moves get no more combinations.
			c := clusterOf(expr.Syntax, s.Info)
			for _, field := range append(c.fields, loadedMembers(s, expr.Load)...) {
				clusters = join(clusters, cluster{[]string{field}, slices.Clone(c.constants), true})
			}
			continue
		}
		if expr.Target == nil {
			for _, condition := range conditions(expr.Syntax) {
				clusters = join(clusters, clusterOf(condition, s.Info))
			}
			continue
		}
		value := ast.Unparen(expr.Syntax)
		c := clusterOf(value, s.Info)
		c.computes = len(c.fields) > 0 && memberOf(value, s.Info) == ""
		c.fields = append(c.fields, dataMember(s, expr.Target))
		clusters = join(clusters, c)
	}
	for _, fill := range s.Fills {
		clusters = join(clusters, cluster{fields: []string{dataMember(s, fill.Field), s.Names.EventType(fill.Event) + "." + fill.Arg.Go}})
	}
	var groups []Group
	for _, c := range clusters {
		if c.computes && len(c.fields) > 0 {
			groups = append(groups, c.group())
		}
	}
	slices.SortFunc(groups, func(a, b Group) int { return slices.Compare(a.Fields, b.Fields) })
	return groups
}

// loadedMembers names the fields that x's constants matter to: the retired ones that it reads,
// which go by their names in the spec, and any that a condition reads.
func loadedMembers(s *typecheck.Spec, x *model.LoadExpr) (members []string) {
	owner := s.Names.Data
	switch {
	case x.Event != nil:
		owner = s.Names.EventType(x.Event)
	case x.Type != nil:
		owner = x.Type.Go
	}
	for _, field := range x.Reads() {
		if field.Retired {
			members = append(members, owner+"."+field.Text)
		} else if x.Target == nil && !field.IsMaintained() {
			members = append(members, owner+"."+field.Go)
		}
	}
	return members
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

func clusterOf(expr ast.Expr, info *types.Info) cluster {
	c := cluster{computes: true}
	// In data.limits.Max, the member that matters is Max.
	passed := map[ast.Expr]bool{}
	ast.Inspect(expr, func(n ast.Node) bool {
		part, ok := n.(ast.Expr)
		if !ok {
			return true
		}
		if value := info.Types[part].Value; value != nil {
			c.constants = append(c.constants, value)
			return false
		}
		if sel, ok := part.(*ast.SelectorExpr); ok && memberOf(sel, info) != "" {
			passed[ast.Unparen(sel.X)] = true
			if !passed[sel] {
				c.fields = append(c.fields, memberOf(sel, info))
			}
		}
		return true
	})
	return c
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

// join adds c to clusters, merged with all those that share a field with it.
func join(clusters []cluster, c cluster) []cluster {
	clusters = slices.DeleteFunc(clusters, func(other cluster) bool {
		shares := slices.ContainsFunc(other.fields, func(field string) bool { return slices.Contains(c.fields, field) })
		if shares {
			// Copying the longer list for each new guard would be quadratic.
			if len(other.constants) > len(c.constants) {
				c.constants, other.constants = other.constants, c.constants
			}
			c = cluster{append(c.fields, other.fields...), append(c.constants, other.constants...), c.computes || other.computes}
		}
		return shares
	})
	slices.Sort(c.fields)
	c.fields = slices.Compact(c.fields)
	return append(clusters, c)
}

func (c cluster) group() Group {
	g := Group{Fields: c.fields}
	var numbers []constant.Value
	for _, value := range c.constants {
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
