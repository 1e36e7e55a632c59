package read

import (
	"fmt"
	"go/token"
	"slices"
	"strings"
	"unicode"

	"github.com/fsmkit/fsmkit/internal/compiler/goname"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
	"github.com/fsmkit/fsmkit/spec/internal/yamltree"
)

// isName reports whether n can be the name of something, and says why not.
func (r *reader) isName(n *node, noun string) bool {
	switch {
	case !r.is(n, yamltree.Scalar, "want the name of one "+noun+" here"):
	case n.Text == "":
		r.Errorf(n.Pos, source.BadValue, "the %s's name is missing", noun)
	case len(n.Text) > maxNameBytes:
		r.Errorf(n.Pos, source.Limit, "a name is at most %d bytes long", maxNameBytes)
	case n.Text != strings.TrimSpace(n.Text) || strings.ContainsFunc(n.Text, isLineOrControl):
		r.Errorf(n.Pos, source.BadValue, "the name %q has a control character, or a space at one end", n.Text)
	default:
		return true
	}
	return false
}

func isLineOrControl(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) }

// standalone marks a Go name that is used without a prefix, and so must be an
// exported identifier by itself.
const (
	prefixed   = false
	standalone = true
)

// name reads the name in n, and the go and doc keys that rec may have for it.
func (r *reader) name(n *node, rec record, noun string, alone bool) model.Name {
	name := model.Name{Text: n.Text, Go: goname.Exported(n.Text), Doc: r.text(rec.get("doc"), "doc"), Pos: n.Pos}
	usable := func(id string) bool {
		return id != "" && token.IsIdentifier("X"+id) && (!alone || token.IsExported(id))
	}
	switch override := rec.get("go"); {
	case !r.is(override, yamltree.Scalar, "go is a Go identifier"):
		if !usable(name.Go) {
			r.Errorf(n.Pos, source.NameClash, "%s %q has no exported Go name; give it one with go:", noun, n.Text)
			name.Go = "X" + name.Go
		}
	case usable(override.Text):
		name.Go = override.Text
	default:
		r.Errorf(override.Pos, source.BadValue, "%q is not an exported Go identifier", override.Text)
		name.Go = "X" + name.Go
	}
	return name
}

// A namespace holds the present and former names of one kind of thing.
type namespace[T any] struct {
	report *source.Report
	noun   string
	byName map[string]T
	names  []string
	// taken has the place of every name, former ones too.
	taken map[string]source.Pos
	// ambiguous has the names that were given to two things. That error has
	// been reported, and nothing can tell which of them a use means.
	ambiguous map[string]bool
}

func newNamespace[T any](report *source.Report, noun string) *namespace[T] {
	return &namespace[T]{report: report, noun: noun, byName: map[string]T{}, taken: map[string]source.Pos{}, ambiguous: map[string]bool{}}
}

// reserve takes a name, or reports that it is taken.
func (ns *namespace[T]) reserve(n *node) bool {
	if first, taken := ns.taken[n.Text]; taken {
		ns.report.Errorf(n.Pos, source.DuplicateName, "the %s name %q is already used at %s", ns.noun, n.Text, first)
		return false
	}
	ns.taken[n.Text] = n.Pos
	return true
}

func (ns *namespace[T]) add(name string, value T) {
	ns.byName[name] = value
	ns.names = append(ns.names, name)
}

// find returns what n names, or reports that nothing has that name.
func (ns *namespace[T]) find(n *node) (T, bool) {
	value, ok := ns.byName[n.Text]
	if !ok && !ns.report.Full() {
		ns.report.Errorf(n.Pos, source.UnknownName, "unknown %s %q%s", ns.noun, n.Text, ns.hint(n.Text))
	}
	return value, ok && !ns.ambiguous[n.Text]
}

// hint guesses what an unknown name was meant to be. Other tools name a state by a
// path, as in open.paid, or by #paid.
func (ns *namespace[T]) hint(name string) string {
	last := name[strings.LastIndexAny(name, "./#")+1:]
	if _, known := ns.byName[last]; known && ns.noun == "state" {
		return fmt.Sprintf("; a state is named without its parents, so write %q", last)
	}
	return source.DidYouMean(name, ns.names)
}

// declare reads a new name with its former names. It returns false if the name
// cannot be used.
func declare[T any](r *reader, ns *namespace[T], n *node, rec record, alone bool) (model.Name, bool) {
	if !r.isName(n, ns.noun) {
		return model.Name{}, false
	}
	_, repeated := ns.byName[n.Text]
	if !ns.reserve(n) && repeated {
		return model.Name{}, false
	}
	name := r.name(n, rec, ns.noun, alone)
	addFormerNames(r, ns, &name, rec)
	return name, true
}

func addFormerNames[T any](r *reader, ns *namespace[T], name *model.Name, rec record) {
	for _, former := range oneOrMore(rec.get("was")) {
		if former.Kind == yamltree.Map {
			r.Errorf(former.Pos, source.BadValue, "only a state's former name can be a map with a condition; write was: [old_name]")
		} else if r.isName(former, ns.noun) && !slices.Contains(name.Was, former.Text) && ns.reserve(former) {
			name.Was = append(name.Was, former.Text)
		}
	}
}

// lookup returns the thing that n refers to.
func lookup[T any](r *reader, ns *namespace[T], n *node) (value T, ok bool) {
	if !r.isName(n, ns.noun) {
		return value, false
	}
	return ns.find(n)
}

// A member is one state or event, with the keys written for it.
type member struct {
	name *node
	rec  record
}

// members reads a list of names, or a map from names to records.
func (r *reader) members(n *node, key string, s shape) []member {
	var members []member
	if n != nil && n.Kind == yamltree.List {
		for _, item := range n.Items {
			if r.is(item, yamltree.Scalar, "a list of "+key+" holds only names; to give them keys, make "+key+" a map") {
				members = append(members, member{item, record{shape: s}})
			}
		}
	} else {
		for _, entry := range r.entries(n, key+" is a list of names, or a map") {
			members = append(members, member{entry.Key, r.record(entry.Value, s)})
		}
	}
	return slices.DeleteFunc(members, func(m member) bool { return r.isReserved(m.name) })
}

func (r *reader) isReserved(n *node) bool {
	if n.Text == anyState {
		r.Errorf(n.Pos, source.BadValue, "the name %q is reserved: in a row's from, it stands for every state that is not final", anyState)
	}
	return n.Text == anyState
}
