// Package goexpr parses the Go expressions and types written in a spec. It
// imports only the standard library.
package goexpr

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"strings"
)

// The two names through which an expression reads its inputs.
const (
	Data  = "data"
	Event = "event"
)

// An Expr is a parsed expression or type.
type Expr struct {
	// Text is the expression as written.
	Text string
	Node ast.Expr
	// code is Text with its comments blanked out.
	code string
	// local has the identifiers that the expression itself declares, and their uses.
	local map[*ast.Ident]bool
}

// An Error is a syntax error at a byte offset in the text.
type Error struct {
	Offset  int
	Message string
}

func (e *Error) Error() string { return e.Message }

// prefix makes a file of the expression.
const prefix = "package p;var _="

// Parse parses text, in which a keyword may follow "data." or "event.".
func Parse(text string) (*Expr, *Error) {
	code, parsable := prepare(text)
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", prefix+parsable, parser.SkipObjectResolution)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		return nil, &Error{max(list[0].Pos.Offset-len(prefix), 0), tidy(list[0].Msg)}
	}
	if len(file.Decls) == 1 {
		if values := file.Decls[0].(*ast.GenDecl).Specs[0].(*ast.ValueSpec).Values; len(values) == 1 {
			return &Expr{Text: text, Node: values[0], code: code, local: localNames(fset, values[0])}, nil
		}
	}
	return nil, &Error{0, "want one expression"}
}

var tidy = strings.NewReplacer(
	"expected declaration, found", "unexpected",
	"expected ';', found", "unexpected",
	"'EOF'", "the end",
	"illegal rune literal", "single quotes hold one character; a Go string takes double quotes",
).Replace

// prepare returns text without its comments, and that again with the keywords
// that name fields made into identifiers. Offsets are kept.
func prepare(text string) (code, parsable string) {
	clean := []byte(strings.ReplaceAll(text, "\r", " "))
	file := token.NewFileSet().AddFile("", -1, len(clean))
	var s scanner.Scanner
	s.Init(file, []byte(string(clean)), nil, scanner.ScanComments)
	var keywords []int
	var last, beforeLast string
	for {
		pos, tok, lit := s.Scan()
		switch offset := file.Offset(pos); {
		case tok == token.EOF:
			code = string(clean)
			for _, at := range keywords {
				clean[at] = '_'
			}
			return code, string(clean)
		case tok == token.COMMENT:
			if strings.HasPrefix(lit, "//") || strings.HasSuffix(lit[2:], "*/") {
				copy(clean[offset:], strings.Repeat(" ", len(lit)))
			}
			continue
		case tok.IsKeyword() && last == "." && (beforeLast == Data || beforeLast == Event):
			keywords = append(keywords, offset)
		case tok == token.PERIOD:
			lit = "."
		}
		last, beforeLast = lit, last
	}
}

// Offset returns where pos, a position in Node, is in Text.
func (e *Expr) Offset(pos token.Pos) int { return int(pos) - 1 - len(prefix) }

// Source returns the text between two positions in Node, without comments.
func (e *Expr) Source(from, to token.Pos) string { return e.code[e.Offset(from):e.Offset(to)] }

// CheckType returns an error unless the expression has the form of a type.
func (e *Expr) CheckType() *Error {
	const declaration = "package p;type _ struct{_ "
	start := e.Offset(e.Node.Pos())
	// The parser takes this for a type in some places and not in others.
	for n := range ast.Preorder(e.Node) {
		if array, ok := n.(*ast.ArrayType); ok {
			if dots, ok := array.Len.(*ast.Ellipsis); ok {
				return &Error{e.Offset(dots.Pos()), "an array's length cannot be ..."}
			}
		}
	}
	_, err := parser.ParseFile(token.NewFileSet(), "", declaration+"("+e.Source(e.Node.Pos(), e.Node.End())+")}", parser.SkipObjectResolution)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		return &Error{max(start+list[0].Pos.Offset-len(declaration)-1, 0), strings.Replace(list[0].Msg, "expected ')', found", "unexpected", 1)}
	}
	return nil
}
