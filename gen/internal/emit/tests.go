package emit

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/gen/internal/testvalues"
)

// Tests returns the machine's test file. It holds none of the spec's Go source,
// only text, so it compiles whenever the machine's file does.
func Tests(u Unit, facts testvalues.Facts) ([]byte, error) {
	e := newEmitter(u)
	e.suite(facts)
	e.test()
	return e.formatted()
}

func (e *emitter) suite(facts testvalues.Facts) {
	doc := fmt.Sprintf("%s is what %s runs. To add generators, starting data or properties, call its methods from an init function in a test file of your own.", e.n.Suite, e.n.Test)
	suite := jen.Qual(names.FSMTest, "New").Call(jen.Id(e.n.Definition), e.constructor(), e.testFacts(facts))
	if e.m.Auto != nil {
		suite = jen.Qual(names.FSMTest, "NewSettling").Call(jen.Id(e.n.Definition), e.constructor(), e.unsettledConstructor(), e.testFacts(facts))
	}
	e.declare(doc, jen.Var().Id(e.n.Suite).Op("=").Add(suite))
}

// constructor returns a function from data to a new machine and an error, also if there is no data.
func (e *emitter) constructor() *jen.Statement {
	if e.hasData() {
		return jen.Id(e.n.New)
	}
	return jen.Func().Params(jen.Id(e.n.Data)).Params(jen.Id(e.n.Type), jen.Error()).Values(jen.Return(jen.Id(e.n.New).Call(), jen.Nil()))
}

// claimEntries describes the claims with with_data.
func (e *emitter) claimEntries() (entries []jen.Code) {
	for _, claim := range e.m.Claims {
		var states []string
		for _, s := range claim.States {
			states = append(states, s.Text)
		}
		if claim.WithData {
			entries = append(entries, jen.Values(keyed("Kind", jen.Lit(string(claim.Kind))), keyed("States", stringList(states)), keyed("Text", jen.Lit(claim.String()))))
		}
	}
	return entries
}

func (e *emitter) test() {
	e.declare("", jen.Func().Id(e.n.Test).Params(jen.Id("t").Op("*").Qual(names.Testing, "T")).Block(
		jen.Id(e.n.Suite).Dot("Run").Call(jen.Id("t"))))
}

func (e *emitter) testFacts(facts testvalues.Facts) jen.Code {
	var invariants []string
	for _, invariant := range e.m.Invariants {
		invariants = append(invariants, invariant.Name)
	}
	entries := slices.Concat(listEntry("Given", facts.Given), listEntry("Nil", facts.Nil), listEntry("Invariants", invariants),
		listEntry("DeadEnds", facts.DeadEnds), flagEntry("ReadsHeld", facts.ReadsHeld))
	if claims := e.claimEntries(); claims != nil {
		entries = append(entries, keyed("Claims", jen.Index().Qual(names.FSMTest, "Claim").Custom(lines, claims...)))
	}
	if len(facts.Groups) > 0 {
		entries = append(entries, keyed("Groups", jen.Index().Qual(names.FSMTest, "Group").Custom(lines, each(facts.Groups, groupEntry)...)))
	}
	if len(facts.Enums) > 0 {
		entries = append(entries, keyed("Enums", jen.Map(jen.String()).Index().String().Custom(lines,
			each(slices.Sorted(maps.Keys(facts.Enums)), func(name string) jen.Code {
				return jen.Lit(name).Op(":").Values(each(facts.Enums[name], func(member string) jen.Code { return jen.Lit(member) })...)
			})...)))
	}
	if len(entries) == 0 {
		return jen.Qual(names.FSMTest, "Facts").Values()
	}
	return jen.Qual(names.FSMTest, "Facts").Custom(lines, entries...)
}

func groupEntry(g testvalues.Group) jen.Code {
	return jen.Values(slices.Concat(listEntry("Fields", g.Fields), listEntry("Numbers", g.Numbers), listEntry("Strings", g.Strings))...)
}

// listEntry returns nothing for an empty list.
func listEntry(key string, texts []string) []jen.Code {
	if len(texts) == 0 {
		return nil
	}
	return []jen.Code{keyed(key, stringList(texts))}
}
