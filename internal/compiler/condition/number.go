package condition

import (
	"go/constant"
	"go/token"
	"go/types"
	"strconv"
	"strings"
	"time"
)

// units has the constants of package time that a bound may be written with.
var units = map[string]time.Duration{
	"time.Nanosecond": time.Nanosecond, "time.Microsecond": time.Microsecond, "time.Millisecond": time.Millisecond,
	"time.Second": time.Second, "time.Minute": time.Minute, "time.Hour": time.Hour,
}

// number returns the value of code that has only numbers, units of time and arithmetic, or else nil.
func number(code Code) constant.Value {
	var text strings.Builder
	for _, t := range code {
		switch unit, isUnit := units[t.Text]; {
		case isUnit:
			text.WriteString(strconv.FormatInt(int64(unit), 10))
		case strings.ContainsAny(t.Text[:1], "0123456789.+-*<()"):
			text.WriteString(t.Text)
		default:
			return nil
		}
		text.WriteByte(' ')
	}
	if n, err := strconv.ParseInt(strings.TrimSpace(text.String()), 10, 64); err == nil {
		return constant.MakeInt64(n) // the usual case, and far quicker
	}
	result, err := types.Eval(token.NewFileSet(), nil, token.NoPos, text.String())
	if err != nil || result.Value == nil || result.Value.Kind() != constant.Int && result.Value.Kind() != constant.Float {
		return nil
	}
	return result.Value
}

// isLess tells fractions apart only if they stay so in the narrowest type that they may have.
func isLess(a, b constant.Value) bool {
	if a.Kind() == constant.Int && b.Kind() == constant.Int {
		return constant.Compare(a, token.LSS, b)
	}
	x, _ := constant.Float32Val(a)
	y, _ := constant.Float32Val(b)
	return x < y
}
