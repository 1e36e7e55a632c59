package condition_test

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/internal/compiler/condition"
	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

func split(t *testing.T, text string) []condition.Condition {
	t.Helper()
	parsed, syntaxErr := goexpr.Parse(text)
	if syntaxErr != nil {
		t.Fatal(syntaxErr)
	}
	return condition.Split(&model.Machine{Imports: []model.Import{{Path: "time"}}}, nil, &model.Expr{Expr: parsed})
}

// Every pair of comparisons of x with a constant is judged as Go's own evaluator
// judges it. The values of x include fractions, since its type is not known.
func TestComparisonsExcludeAndImplyExactlyAsTheirValuesDo(t *testing.T) {
	type comparison struct {
		text       string
		conditions []condition.Condition
		// holds has a bit for each value of x.
		holds uint
	}
	var all []comparison
	for _, op := range strings.Fields("== != < <= > >=") {
		for _, form := range []string{"x ? -1", "x ? 0", "x ? 0.5", "x ? 1", "x ? 0x1", "x ? (2)", "x ? 1<<1", "1 ? x"} {
			c := comparison{text: strings.Replace(form, "?", op, 1)}
			c.conditions = split(t, c.text)
			for bit := range 17 {
				result, err := types.Eval(token.NewFileSet(), nil, token.NoPos, variable.ReplaceAllString(c.text, fmt.Sprint(float64(bit-6)/4)))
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
	var same condition.Renames
	for _, a := range all {
		for _, b := range all {
			if got, want := condition.Exclusive(a.conditions, b.conditions), a.holds&b.holds == 0; got != want {
				t.Errorf("%s excludes %s: got %t, want %t", a.text, b.text, got, want)
			}
			want := a.holds&^b.holds == 0
			if same.OldImplyNew(a.conditions, b.conditions) != want || same.NewImplyOld(b.conditions, a.conditions) != want {
				t.Errorf("%s implies %s: want %t", a.text, b.text, want)
			}
		}
	}
}

var variable = regexp.MustCompile(`\bx\b`)

func TestImplication(t *testing.T) {
	for _, test := range []struct {
		a, b string
		want bool
	}{
		{"x < 90*time.Minute", "x < 2*time.Hour", true},
		{"x < 2*time.Hour", "x < 90*time.Minute", false},
		{`x == "EUR"`, `"" != x`, true},
		{`x != ""`, `x == "EUR"`, false},
		{"x < 5", "y < 50", false},
		{"x < limit", "x < limit+1", false}, // which may overflow
		{"!(x >= 5)", "x < 50", false},      // x may be NaN
		// As a float32, both bounds are one number.
		{"x <= 0.1", "x < 0.100000001", false},
	} {
		if got := new(condition.Renames).OldImplyNew(split(t, test.a), split(t, test.b)); got != test.want {
			t.Errorf("%s implies %s: got %t", test.a, test.b, got)
		}
	}
}
