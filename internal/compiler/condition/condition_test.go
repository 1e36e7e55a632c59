package condition_test

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/internal/compiler/condition"
	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// Every pair of comparisons of x with a constant is judged as Go's own evaluator
// judges it. The values of x include fractions, since its type is not known.
func TestComparisonsAreExclusiveExactlyWhenNoValueMeetsBoth(t *testing.T) {
	type comparison struct {
		text       string
		conditions []condition.Condition
		// holds has a bit for each value of x.
		holds uint
	}
	var all []comparison
	for _, op := range strings.Fields("== != < <= > >=") {
		for _, right := range strings.Fields("-1 0 1 0x1 (2)") {
			parsed, syntaxErr := goexpr.Parse("x " + op + " " + right)
			if syntaxErr != nil {
				t.Fatal(syntaxErr)
			}
			c := comparison{text: parsed.Text, conditions: condition.Split(&model.Machine{}, nil, &model.Expr{Expr: parsed})}
			for bit := range 9 {
				result, err := types.Eval(token.NewFileSet(), nil, token.NoPos, fmt.Sprintf("%g %s %s", float64(bit-3)/2, op, right))
				if err != nil {
					t.Fatal(err)
				}
				if constant.BoolVal(result.Value) {
					c.holds |= 1 << bit
				}
			}
			all = append(all, c)
		}
	}
	for _, a := range all {
		for _, b := range all {
			if got, want := condition.Exclusive(a.conditions, b.conditions), a.holds&b.holds == 0; got != want {
				t.Errorf("%s excludes %s: got %t, want %t", a.text, b.text, got, want)
			}
		}
	}
}
