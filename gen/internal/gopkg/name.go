package gopkg

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/internal/compiler/goname"
)

// chooseName returns the package's name. others are the files outside this build.
func (p *Package) chooseName(options Options, others []*ast.File) (string, error) {
	var members, scripts []string
	for _, file := range p.Files {
		members = append(members, file.Name.Name)
	}
	for _, file := range others {
		if name := strings.TrimSuffix(file.Name.Name, "_test"); isScript(file) {
			scripts = append(scripts, name)
		} else {
			members = append(members, name)
		}
	}
	// go generate says which package it is running for, in that package's directory.
	running := strings.TrimSuffix(os.Getenv("GOPACKAGE"), "_test")
	if !sameDirectory(options.Dir, ".") || len(p.Files) > 0 || slices.Contains(scripts, running) {
		running = ""
	}
	name := cmp.Or(options.Name, running, cmp.Or(members...), formerName(options), directoryName(options.Dir))
	if !token.IsIdentifier(name) || name == "_" {
		return "", fmt.Errorf("%q is not a Go package name", name)
	}
	for _, file := range p.Files {
		if file.Name.Name != name {
			return "", fmt.Errorf("cannot write package %s beside %s, which is in package %s", name, p.fset.File(file.Pos()).Name(), file.Name.Name)
		}
	}
	return name, nil
}

// scriptTags are the build tags that by custom mark a file which shares a
// package's directory without belonging to it.
var scriptTags = []string{"ignore", "mage", "tools"}

func isScript(file *ast.File) bool {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if expr, err := constraint.Parse(comment.Text); err == nil && comment.Pos() < file.Package {
				return slices.Contains(scriptTags, expr.String())
			}
		}
	}
	return false
}

// formerName returns the package of the output that is being replaced, if any.
func formerName(options Options) string {
	for _, name := range options.Replaced {
		if file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(options.Dir, name), nil, parser.PackageClauseOnly); err == nil {
			return file.Name.Name
		}
	}
	return ""
}

func directoryName(dir string) string {
	abs, _ := filepath.Abs(dir) // it has worked before
	name := filepath.Base(abs)
	if !token.IsIdentifier(name) {
		name = strings.ReplaceAll(goname.Snake(name), "_", "")
	}
	if !token.IsIdentifier(name) {
		name = "fsm" + name // a keyword, or it starts with a digit
	}
	return name
}
