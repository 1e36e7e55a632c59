package smt

import (
	"bufio"
	"math/big"
	"strings"
	"unicode"
)

// An sexpr is one of z3's answers, or a part of one: an atom, or else a list.
type sexpr struct {
	atom string
	list []*sexpr
}

// head returns the atom that a list starts with, or nothing.
func (e *sexpr) head() string {
	if len(e.list) == 0 {
		return ""
	}
	return e.list[0].atom
}

// readSexpr returns nil for the parenthesis that ends a list.
func readSexpr(r *bufio.Reader) (*sexpr, error) {
	c, err := r.ReadByte()
	for err == nil && unicode.IsSpace(rune(c)) {
		c, err = r.ReadByte()
	}
	switch {
	case err != nil || c == ')':
		return nil, err
	case c == '"':
		text, err := r.ReadString('"')
		return &sexpr{atom: strings.TrimSuffix(text, `"`)}, err
	case c == '(':
		e := &sexpr{}
		for {
			item, err := readSexpr(r)
			if item == nil || err != nil {
				return e, err
			}
			e.list = append(e.list, item)
		}
	}
	var atom []byte
	for err == nil && c != '(' && c != ')' && !unicode.IsSpace(rune(c)) {
		atom = append(atom, c)
		c, err = r.ReadByte()
	}
	if err != nil {
		return nil, err
	}
	return &sexpr{atom: string(atom)}, r.UnreadByte()
}

// constant returns the value of a number or a boolean, or else nil.
func (e *sexpr) constant() *big.Int {
	switch {
	case e.atom == "true":
		return big.NewInt(1)
	case e.atom == "false":
		return new(big.Int)
	case strings.HasPrefix(e.atom, "#"):
		return bitsValue(e.atom)
	case e.head() == "-" && len(e.list) == 2:
		if n := e.list[1].constant(); n != nil {
			return n.Neg(n)
		}
	}
	n, _ := new(big.Int).SetString(e.atom, 10)
	return n
}

// expand returns e with each name that a let binds replaced by its value, which is shared.
func (e *sexpr) expand(bound map[string]*sexpr) *sexpr {
	if value := bound[e.atom]; value != nil {
		return value
	}
	if e.head() != "let" {
		for i, item := range e.list {
			e.list[i] = item.expand(bound)
		}
		return e
	}
	inner := map[string]*sexpr{}
	for _, binding := range e.list[1].list {
		inner[binding.head()] = binding.list[1].expand(bound)
	}
	// Each swap puts aside what the name meant outside, so doing it again undoes it.
	swap := func() {
		for name := range inner {
			bound[name], inner[name] = inner[name], bound[name]
		}
	}
	swap()
	defer swap()
	return e.list[2].expand(bound)
}
