package typecheck

import (
	"fmt"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

var (
	// probeWords would tell the user about the probe rather than the spec.
	probeWords      = strings.NewReplacer(" in variable declaration", "", " in assignment", "", "_time_.", "time.", "\n\t", " ")
	selectors       = regexp.MustCompile(`\b(data|event)\.[\pL\pN_]+|\b_[\pL\pN_]+_\d+_`)
	undefinedMember = regexp.MustCompile(`^undefined: ([\pL\pN_]+)\.([\pL\pN_]+)$`)
	undefined       = regexp.MustCompile(`^undefined: ([\pL\pN_]+)$`)
)

// explain reports a type error at an offset of the probe file.
func (f *probeFile) explain(message string, offset int, pkg *types.Package, info *types.Info, report *source.Report) {
	p := f.at(offset)
	if p == nil {
		return // a bad import, which has been reported, or an unused one
	}
	if p.isNamedBool(info) && strings.Contains(message, "as bool value in variable declaration") {
		return // an if statement takes it
	}
	if fill := p.fill; fill != nil {
		report.Errorf(fill.Pos, source.TypeError, "argument %q of event %q is %s, so it cannot fill the field of that name, which is %s; convert it in set",
			fill.Arg.Text, fill.Event.Text, fill.Arg.Type.Text, fill.Field.Type.Text)
		return
	}
	message = selectors.ReplaceAllStringFunc(probeWords.Replace(message), func(selector string) string {
		if i := slices.Index(p.spelled, selector); i >= 0 && i%2 == 0 {
			return p.spelled[i+1]
		}
		return selector
	})
	expr, at := p.expr(), p.textOffset(offset)
	p.failed = true
	report.Errorf(expr.At(at), source.TypeError, "%s%s", message, f.hint(p, message, expr.Text[min(at, len(expr.Text)):], pkg))
}

// hint guesses what was meant. rest is the expression from the error on.
func (f *probeFile) hint(p *probe, message, rest string, pkg *types.Package) string {
	if match := undefinedMember.FindStringSubmatch(message); match != nil {
		return f.memberHint(match[1], match[2], pkg)
	}
	expr := p.expr()
	name := ""
	if match := undefined.FindStringSubmatch(message); match != nil {
		name = match[1]
	}
	isLiteral := len(expr.Reads(goexpr.Data))+len(expr.Reads(goexpr.Event)) == 0 && !strings.ContainsAny(expr.Text, "\"`(")
	stringHint := "; a Go string is written '" + strings.ReplaceAll(strconv.Quote(expr.Text), "'", "''") + "'"
	wantsString := isLiteral && isString(f.targetType(p, pkg))
	elsewhere, leftOut := f.declared[name]
	switch {
	case leftOut && !strings.HasSuffix(elsewhere.Filename, "_test.go"):
		return fmt.Sprintf("; it is declared at %s, which this build leaves out; see --tags", elsewhere)
	case leftOut:
		return fmt.Sprintf("; it is declared at %s, where only tests can use it", elsewhere)
	case wantsString && (expr.Quoted || name == ""):
		return stringHint
	case p.TimeoutOf != nil && strings.HasSuffix(message, "time.Time) as time.Duration value"):
		return "; for an instant, write at in place of after"
	case p.TimeoutOf != nil && strings.HasSuffix(message, "time.Duration) as time.Time value"):
		return "; for a duration, write after in place of at"
	case f.asksAboutState(p, message, name):
		return "; to ask whether a state is active, write guard: {in: NAME}"
	case name == "":
		return ""
	case p.Load != nil && model.FindField(p.Load.Readable(), name) != nil:
		return "; did you mean " + p.Load.Input() + "." + name + "?"
	case p.use.event != nil && model.FindField(p.use.event.Args, name) != nil:
		return "; did you mean event." + name + "?"
	case p.field == nil && p.Load == nil && f.Machine.Field(name) != nil:
		return "; did you mean data." + name + "?"
	case name == "null":
		return "; did you mean nil?"
	}
	if strings.HasPrefix(rest, name+".") {
		if hint := source.DidYouMean(name, []string{goexpr.Data, goexpr.Event}); hint != "" {
			return hint
		}
		return "; if it is a package, add it to imports"
	}
	if hint := source.DidYouMean(name, append(pkg.Scope().Names(), types.Universe.Names()...)); hint != "" || !wantsString {
		return hint
	}
	return stringHint
}

// asksAboutState recognises a guard such as in(paid), data.payment == paid or
// data.payment == "paid". name is what is undefined, if anything.
func (f *probeFile) asksAboutState(p *probe, message, name string) bool {
	m := f.Machine
	if p.Row == nil || p.Target != nil || !m.HasRegions() {
		return false
	}
	isState := slices.ContainsFunc(m.States, func(s *model.State) bool { return s.Text == name })
	isInput := m.Field(name) != nil || p.use.event != nil && model.FindField(p.use.event.Args, name) != nil
	return name == "in" || isState && !isInput || strings.Contains(message, "types "+f.Names.State+" and untyped string")
}

// memberHint suggests a member of an imported package.
func (f *probeFile) memberHint(qualifier, name string, pkg *types.Package) string {
	for _, imported := range pkg.Imports() {
		if imported.Path() == f.Names.Qualifiers[qualifier] {
			return source.DidYouMean(name, slices.DeleteFunc(imported.Scope().Names(), func(member string) bool { return !token.IsExported(member) }))
		}
	}
	return ""
}

// targetType returns the type of the field that an expression is assigned to, or nil.
func (f *probeFile) targetType(p *probe, pkg *types.Package) types.Type {
	if p.Load != nil && p.Load.Target != nil {
		return pkg.Scope().Lookup(f.variables[p.Load.Target]).Type()
	}
	if data := pkg.Scope().Lookup(f.Names.Data); data != nil && p.Target != nil {
		if member, _, _ := types.LookupFieldOrMethod(data.Type(), false, pkg, p.Target.Go); member != nil {
			return member.Type()
		}
	}
	return nil
}

// isString is false for a named string, such as an enum.
func isString(t types.Type) bool { return t != nil && types.Identical(t, types.Typ[types.String]) }
