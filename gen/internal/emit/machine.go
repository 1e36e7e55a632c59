package emit

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

func (e *emitter) hasData() bool { return len(e.m.Fields) > 0 || e.chart }

func (e *emitter) versionGuard() {
	e.declare("If this does not compile, run go generate: the file is for another version of fsmkit.",
		jen.Const().Id("_").Op("=").Qual(names.Impl, "SupportsVersion3"))
}

func (e *emitter) machineType() {
	doc := paragraphs(
		fmt.Sprintf("%s is the state machine %s.", e.n.Type, e.m.Text),
		e.m.Doc,
		fmt.Sprintf("Make one with [%s] or [%s]. It is a plain value: moving a copy leaves the original as it was, and a refused move changes nothing. It has no lock.", e.n.New, e.n.Restore),
	)
	e.declare(doc, jen.Type().Id(e.n.Type).StructFunc(func(g *jen.Group) {
		g.Id(names.StateField).Id(e.n.State)
		g.Id(names.VersionField).Uint64()
		if e.hasData() {
			g.Id(names.DataField).Id(e.n.Data)
		}
	}))
}

func (e *emitter) constructors() {
	locals := e.n.Locals()
	state, version, data := locals.Take("state"), locals.Take("version"), locals.Take("data")
	initial := e.m.Root.InitialLeaf()
	doc := fmt.Sprintf("%s returns a machine in the initial state, %s.", e.n.New, initial.Text)
	restoreDoc := fmt.Sprintf("%s returns a machine that was stored as a state and a version.", e.n.Restore)
	params := []jen.Code{jen.Id(state).Id(e.n.State), jen.Id(version).Uint64()}
	results := jen.Params(jen.Id(e.n.Type), jen.Error())
	switch {
	case e.chart:
		params = append(params, jen.Id(data).Id(e.n.Data))
		doc = e.n.New + " returns a machine in its initial states, after any automatic rows. It passes over the fields that those states do not have and " +
			"those that moves maintain, and fails if the rest break an invariant."
		restoreDoc = e.n.Restore + " returns a machine that was stored as a state, a version and data, without moving it. It passes over the fields " +
			"that the active states do not have. It fails on a region, a bookmark or a held event that the spec does not allow, and on a broken invariant."
		e.function(doc+e.startsDoc(), jen.Func().Id(e.n.New).Params(params[2]).Add(results), func(g *jen.Group) { e.chartConstructor(g, data) })
	case e.hasData():
		const rule = " It passes over the fields that the state does not have, and fails if the rest break an invariant."
		restoreDoc = fmt.Sprintf("%s returns a machine that was stored as a state, a version and data.", e.n.Restore) + rule
		params = append(params, jen.Id(data).Id(e.n.Data))
		e.function(doc+rule+e.startsDoc(), jen.Func().Id(e.n.New).Params(params[2]).Add(results), func(g *jen.Group) {
			e.firstStarts(g, data)
			g.Return(jen.Id(e.n.Restore).Call(e.stateValue(initial), jen.Lit(0), jen.Id(data)))
		})
	default:
		e.function(doc, jen.Func().Id(e.n.New).Params().Id(e.n.Type),
			returns(jen.Id(e.n.Type).Values(keyed(names.StateField, e.stateValue(initial)))))
	}
	e.function(restoreDoc, jen.Func().Id(e.n.Restore).Params(params...).Add(results), func(g *jen.Group) {
		e.restore(g, state, version, data)
	})
}

func (e *emitter) restore(g *jen.Group, state, version, data string) {
	fail := func(err jen.Code) jen.Code { return jen.Return(jen.Id(e.n.Type).Values(), err) }
	if e.chart {
		err := e.n.Locals().Take("err", "failure")
		g.Id(err).Op(":=").Add(e.table()).Dot("RestoreData").Call(number(jen.Id(state)), jen.Op("&").Id(data))
		g.If(jen.Id(err).Op("!=").Nil()).Block(fail(jen.Id(err)))
		g.Id(e.n.Receiver).Op(":=").Id(e.n.Type).Values(keyed(names.StateField, jen.Id(state)), keyed(names.VersionField, jen.Id(version)), keyed(names.DataField, jen.Id(data)))
	} else {
		e.restoreFields(g, state, version, data, fail)
	}
	for _, invariant := range e.m.Invariants {
		g.If(e.breaks(invariant, e.n.Receiver, inputs{}, nil).clause()).Block(fail(e.table().Dot("Broken").Call(jen.Lit(invariant.Name))))
	}
	g.Return(jen.Id(e.n.Receiver), jen.Nil())
}

func (e *emitter) restoreFields(g *jen.Group, state, version, data string, fail func(err jen.Code) jen.Code) {
	take := func(field *model.Field) jen.Code { return e.data().Dot(field.Go).Op("=").Id(data).Dot(field.Go) }
	g.Id(e.n.Receiver).Op(":=").Id(e.n.Type).Values(keyed(names.StateField, jen.Id(state)), keyed(names.VersionField, jen.Id(version)))
	for _, field := range e.m.Root.Fields {
		g.Add(take(field))
	}
	levels := e.fieldLevels(e.m.Root)
	for _, parents := range slices.Backward(levels[1:]) {
		e.fieldSwitch(g, parents, take)
	}
	notALeaf := jen.Default().Block(fail(e.table().Dot("BadState").Call(number(jen.Id(state)))))
	g.Switch(e.state()).Block(append(e.fieldCases(levels[0], take), notALeaf)...)
}

// in writes State and In.
func (e *emitter) in() {
	locals := e.n.Locals()
	s, region, anchor := locals.Take("s", "state"), locals.Take("region"), locals.Take("anchor")
	signature := e.valueMethod("In").Params(jen.Id(s).Id(e.n.State)).Bool()
	if e.regions {
		e.function("State returns the innermost state that contains every active leaf. If that is parallel, the data has the state of each region.",
			e.valueMethod("State").Params().Id(e.n.State), returns(e.state()))
		e.function(fmt.Sprintf("In reports whether %s is active.", s), signature, func(g *jen.Group) {
			g.List(jen.Id(region), jen.Id(anchor)).Op(":=").Add(e.table()).Dot("Locate").Call(number(jen.Id(s)))
			g.Return(e.table().Dot("In").Call(number(jen.Id(e.n.Receiver).Dot(e.n.StateOf).Call(jen.Id(e.n.State).Call(jen.Id(region)))), jen.Id(anchor)))
		})
		if !e.draft {
			e.stateOf()
		}
		return
	}
	e.function("State returns the innermost active state.", e.valueMethod("State").Params().Id(e.n.State), returns(e.state()))
	in := jen.Id(s).Op("!=").Lit(0).Op("&&").Add(e.state()).Op("==").Id(s)
	if slices.ContainsFunc(e.m.States, func(s *model.State) bool { return !s.IsLeaf() }) {
		in = e.table().Dot("In").Call(number(e.state()), number(jen.Id(s)))
	}
	e.function(fmt.Sprintf("In reports whether %s is the innermost active state or one of its ancestors.", s), signature, returns(in))
}

func (e *emitter) accessors() {
	e.in()
	e.function("IsFinal reports whether the machine has finished.",
		e.valueMethod("IsFinal").Params().Bool(), returns(e.state().Dot("IsFinal").Call()))

	if e.hasData() {
		e.function("Data returns a copy of the fields. Do not change the slices, maps and pointers in it: the machine shares them.",
			e.valueMethod("Data").Params().Id(e.n.Data), returns(e.data()))
	} else {
		e.function("Data returns the fields, of which this machine has none.",
			e.valueMethod("Data").Params().Id(e.n.Data), returns(jen.Id(e.n.Data).Values()))
	}
	e.function("Version returns the number of moves so far, not counting those that were ignored or refused.",
		e.valueMethod("Version").Params().Uint64(), returns(e.version()))
	e.function("String returns the machine's name, state and version.",
		e.valueMethod("String").Params().String(), returns(e.table().Dot("Describe").Call(number(e.state()), e.version())))
}

func (e *emitter) machineEncoding() {
	data, restore := e.data(), jen.Id(e.n.Restore)
	if !e.hasData() {
		data = jen.Id(e.n.Data).Values()
		restore = jen.Func().Params(jen.Id("state").Id(e.n.State), jen.Id("version").Uint64(), jen.Id("_").Id(e.n.Data)).
			Params(jen.Id(e.n.Type), jen.Error()).
			Block(jen.Return(jen.Id(e.n.Restore).Call(jen.Id("state"), jen.Id("version"))))
	}
	e.function("MarshalJSON encodes the state, the version and the active fields that are not transient.",
		e.valueMethod("MarshalJSON").Params().Params(jen.Index().Byte(), jen.Error()),
		returns(e.table().Dot("MarshalMachine").Call(number(e.state()), e.version(), jen.Op("&").Add(data))))
	src := e.n.Locals().Take("src")
	e.function("UnmarshalJSON decodes what MarshalJSON wrote. After an error the machine is as it was.",
		e.pointerMethod("UnmarshalJSON").Params(jen.Id(src).Index().Byte()).Error(),
		returns(jen.Qual(names.Impl, "UnmarshalMachine").Call(e.table(), jen.Id(src), jen.Id(e.n.Receiver), restore)))
}
