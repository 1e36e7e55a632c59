package goexpr_test

import (
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
)

// In each expression, data.yes is the machine's and data.no is a local variable's.
func TestALocalNameHidesData(t *testing.T) {
	for _, text := range []string{
		`data.yes`,
		`f(data.yes, func(data T) bool { return data.no })`,
		`pkg.F[int](func(data pkg.T) (n int) { return data.no + g(data.no) }, data.yes)`,
		`func() int { data := data.yes; return data.no }()`,
		`func() int { if data := f(); data.no { return data.no }; return data.yes }()`,
		`func() { for _, data := range data.yes { g(data.no) } }`,
		`func() { switch data := data.yes.(type) { case T: g(data.no); default: data.no++ } }`,
		`func() { var data T; x.y[data.no], z = T{K: data.no, data.no: 1}, []T{{data.no}}; go data.no(); data.no <- 1 }`,
		`func(data T) { x[data.no:data.no] = -*data.no; _ = T(data.no).m(data.no).(U); _ = append(y, data.no...); _ = len(data.no) }`,
		`func(data T) { switch x { case data.no: }; select { case v := <-data.no: _ = v }; defer f(data.no); return data.no, data.no }`,
		`func(data T) { _ = x + data.no; _ = make(T, data.no); _ = new(data.no); _ = min(x, data.no); _ = map[K]V{data.no: data.no} }`,
		`T{F: func(data T) int { return data.no }}.F(data.yes)`,
		`data.yes.Each(func(data T) { _ = data.no })[0].X`,
		`min(data.yes, f(func(data T) int { return min(x, func() int { return data.no }()) }))`,
		`func() int { return min(data.yes, func(data T) int { return data.no }(x)) }`,
		`struct{ data int }{data: data.yes}`,
	} {
		expr, err := goexpr.Parse(text)
		if err != nil {
			t.Fatal(text, err)
		}
		var got string
		for _, sel := range expr.Reads(goexpr.Data) {
			got += sel.Name
		}
		if got != strings.Repeat("yes", strings.Count(text, "data.yes")) || expr.BareInput() != nil {
			t.Errorf("%s reads %q, and has the bare input %v", text, got, expr.BareInput())
		}
	}
}
