package condition

import (
	"go/ast"
	"go/constant"
	"go/scanner"
	"go/token"
	"regexp"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// Code is Go source without its layout, comments and outer parentheses.
type Code []Token

// A Token is one of Go's, or a whole selector on data, event or an import.
type Token struct {
	Text string
	// Field is what data.x or event.x reads. Text is then data or event.
	Field *model.Field
	// State is what a condition on states is about. Text is then in or done.
	State *model.State
	// constant marks a literal or one of the spec's enum values.
	constant bool
	// input marks a selector on data or event.
	input bool
}

func (c Code) isConstant() bool { return len(c) == 1 && c[0].constant }

// CodeOf returns the code of an expression or a type. The event may be nil.
func CodeOf(m *model.Machine, event *model.Event, expr *model.Expr) Code {
	return tokenize(m, event, expr, expr.Node)
}

// LoadCodeOf returns the code of a backfill, or of a condition that loading evaluates.
func LoadCodeOf(m *model.Machine, x model.LoadExpr) Code {
	code, readable, reads := CodeOf(m, x.Event, x.Expr), x.Readable(), x.Expr.Reads(x.Input())
	for i, t := range code {
		if t.input {
			code[i].Field, reads = model.FindField(readable, reads[0].Name), reads[1:]
		}
	}
	return code
}

func tokenize(m *model.Machine, event *model.Event, expr *model.Expr, part ast.Expr) Code {
	part = ast.Unparen(part)
	selectors := map[int]Token{}
	for n := range ast.Preorder(part) {
		if sel, ok := expr.Selector(n); ok {
			if t, ok := selectorToken(m, event, sel); ok {
				selectors[int(n.Pos()-part.Pos())] = t
			}
		}
	}
	src := []byte(expr.Source(part.Pos(), part.End()))
	file := token.NewFileSet().AddFile("", -1, len(src))
	var s scanner.Scanner
	s.Init(file, src, nil, 0)
	var code Code
	for pos, tok, lit := s.Scan(); tok != token.EOF; pos, tok, lit = s.Scan() {
		if t, ok := selectors[file.Offset(pos)]; ok {
			code = append(code, t)
			s.Scan() // the dot
			s.Scan() // the name
			continue
		}
		if tok == token.RPAREN || tok == token.RBRACE {
			code = trimSeparator(code)
		}
		code = append(code, plainToken(m, tok, lit))
		if n := len(code) - len(emptyInterface); n >= 0 && slices.Equal(code[n:], emptyInterface) {
			code = append(code[:n], Token{Text: "any"})
		}
	}
	return trimSeparator(code)
}

// trimSeparator drops a last comma or semicolon, which only layout calls for.
func trimSeparator(code Code) Code {
	if last := len(code) - 1; code[last].Text == "," || code[last].Text == ";" {
		return code[:last]
	}
	return code
}

// aliases has Go's second names for its own types.
var aliases = map[string]string{"byte": "uint8", "rune": "int32"}

var emptyInterface = Code{{Text: "interface"}, {Text: "{"}, {Text: "}"}}

func plainToken(m *model.Machine, tok token.Token, lit string) Token {
	switch {
	case tok == token.IDENT && aliases[lit] != "":
		return Token{Text: aliases[lit]}
	case tok == token.IDENT:
		return Token{Text: lit, constant: isEnumValue(m, lit)}
	case tok == token.INT || tok == token.STRING:
		return Token{Text: constant.MakeFromLiteral(lit, tok, 0).ExactString(), constant: true}
	case tok.IsLiteral():
		return Token{Text: lit}
	default:
		return Token{Text: tok.String()}
	}
}

func isEnumValue(m *model.Machine, goName string) bool {
	return slices.ContainsFunc(m.Types, func(t *model.Type) bool {
		return slices.ContainsFunc(t.Values, func(v *model.Name) bool { return t.Go+v.Go == goName })
	})
}

// packageName finds in an import path the name that its package has by custom.
var packageName = regexp.MustCompile(`(?:^|/)(?:go-)?(\w+?)(?:[-.]go)?(?:[./]v\d+)?$`)

// selectorToken makes a selector independent of how it is spelled.
func selectorToken(m *model.Machine, event *model.Event, sel goexpr.Selector) (Token, bool) {
	switch {
	case sel.X == goexpr.Data:
		return Token{Text: sel.X, Field: m.Field(sel.Name), input: true}, true
	case sel.X == goexpr.Event && event != nil:
		return Token{Text: sel.X, Field: model.FindField(event.Args, sel.Name), input: true}, true
	}
	for _, imported := range m.Imports {
		name := imported.Alias
		if match := packageName.FindStringSubmatch(imported.Path); name == "" && match != nil {
			name = match[1]
		}
		if name == sel.X {
			return Token{Text: imported.Path + "." + sel.Name}, true
		}
	}
	return Token{}, false
}
