package diff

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

// A phrase is Go source without its layout, comments and outer parentheses.
type phrase []word

// A word is a token, or a whole selector on data, event or an import.
type word struct {
	text string
	// field is what data.x or event.x reads. The text is then data or event.
	field *model.Field
	// constant marks a literal or one of the spec's enum values.
	constant bool
}

// spell returns part of an expression as a phrase. The event may be nil.
func spell(m *model.Machine, event *model.Event, expr *model.Expr, part ast.Expr) phrase {
	part = ast.Unparen(part)
	selectors := map[int]word{}
	for n := range ast.Preorder(part) {
		if sel, ok := expr.Selector(n); ok {
			if w, ok := resolve(m, event, sel); ok {
				selectors[int(n.Pos()-part.Pos())] = w
			}
		}
	}
	src := []byte(expr.Source(part.Pos(), part.End()))
	file := token.NewFileSet().AddFile("", -1, len(src))
	var s scanner.Scanner
	s.Init(file, src, nil, 0)
	var words phrase
	for pos, tok, lit := s.Scan(); tok != token.EOF; pos, tok, lit = s.Scan() {
		if w, ok := selectors[file.Offset(pos)]; ok {
			words = append(words, w)
			s.Scan() // the dot
			s.Scan() // the name
			continue
		}
		if tok == token.RPAREN || tok == token.RBRACE {
			words = trimSeparator(words)
		}
		words = append(words, plainWord(m, tok, lit))
		if n := len(words) - len(emptyInterface); n >= 0 && slices.Equal(words[n:], emptyInterface) {
			words = append(words[:n], word{text: "any"})
		}
	}
	return trimSeparator(words)
}

// trimSeparator drops a last comma or semicolon, which only layout calls for.
func trimSeparator(words phrase) phrase {
	if last := len(words) - 1; words[last].text == "," || words[last].text == ";" {
		return words[:last]
	}
	return words
}

// aliases has Go's second names for its own types.
var aliases = map[string]string{"byte": "uint8", "rune": "int32"}

var emptyInterface = phrase{{text: "interface"}, {text: "{"}, {text: "}"}}

func plainWord(m *model.Machine, tok token.Token, lit string) word {
	switch {
	case tok == token.IDENT && aliases[lit] != "":
		return word{text: aliases[lit]}
	case tok == token.IDENT:
		return word{text: lit, constant: isEnumValue(m, lit)}
	case tok == token.INT || tok == token.STRING:
		return word{text: constant.MakeFromLiteral(lit, tok, 0).ExactString(), constant: true}
	case tok.IsLiteral():
		return word{text: lit}
	default:
		return word{text: tok.String()}
	}
}

func isEnumValue(m *model.Machine, goName string) bool {
	return slices.ContainsFunc(m.Types, func(t *model.Type) bool {
		return slices.ContainsFunc(t.Values, func(v *model.Name) bool { return t.Go+v.Go == goName })
	})
}

// packageName finds in an import path the name that its package has by custom.
var packageName = regexp.MustCompile(`(?:^|/)(?:go-)?(\w+?)(?:[-.]go)?(?:[./]v\d+)?$`)

// resolve makes a selector independent of how it is spelled.
func resolve(m *model.Machine, event *model.Event, sel goexpr.Selector) (word, bool) {
	switch {
	case sel.X == goexpr.Data:
		return word{text: sel.X, field: model.FindField(m.Fields, sel.Name)}, true
	case sel.X == goexpr.Event && event != nil:
		return word{text: sel.X, field: model.FindField(event.Args, sel.Name)}, true
	}
	for _, imported := range m.Imports {
		name := imported.Alias
		if match := packageName.FindStringSubmatch(imported.Path); name == "" && match != nil {
			name = match[1]
		}
		if name == sel.X {
			return word{text: imported.Path + "." + sel.Name}, true
		}
	}
	return word{}, false
}

// same reports whether an old phrase and a new one mean the same.
func (c *comparison) same(older, newer phrase) bool {
	return slices.EqualFunc(older, newer, func(a, b word) bool {
		if a.field != nil || b.field != nil {
			return b.field != nil && c.fields[a.field] == b.field
		}
		return !c.merged[b.text] && (a.text == b.text || c.respelled[[2]string{a.text, b.text}])
	})
}
