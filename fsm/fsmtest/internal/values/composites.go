package values

import (
	"cmp"
	"math/big"
	"reflect"
	"slices"
	"strconv"
)

// mostCombinations limits the edges of a struct that is part of something else.
const mostCombinations = 48

// Struct returns the domain of a struct whose members have the given domains,
// or stay zero where that is nil. It has all combinations of their edges if
// there are at most limit, and otherwise a sample in which each edge occurs.
func Struct(t reflect.Type, members []*Domain, limit int) *Domain {
	build := func(member func(i int) reflect.Value) reflect.Value {
		v := reflect.New(t).Elem()
		for i := range members {
			if members[i] != nil {
				v.Field(i).Set(member(i))
			}
		}
		return v
	}
	d := &Domain{Type: t, Members: members}
	// A tuple has the index of an edge for each member. The members that nothing
	// reads share one more index at its end, as their combinations do not matter.
	sizes := slices.Repeat([]int{1}, len(members)+1)
	slot := func(i int) int {
		if members[i].unread {
			return len(members)
		}
		return i
	}
	for i, member := range members {
		if member != nil {
			sizes[slot(i)], d.Partial = max(sizes[slot(i)], len(member.Edges)), d.Partial || member.Partial
		}
	}
	tuples, ok := product(sizes, limit)
	if !ok {
		tuples, d.Partial = sample(sizes, limit), true
	}
	slices.SortStableFunc(tuples, func(a, b []int) int { return cmp.Compare(sum(a), sum(b)) })
	for _, tuple := range tuples {
		d.Edges = append(d.Edges, build(func(i int) reflect.Value {
			return members[i].Edges[min(tuple[slot(i)], len(members[i].Edges)-1)]
		}))
	}
	d.random = func(s *Source) reflect.Value {
		return build(func(i int) reflect.Value { return members[i].Draw(s) })
	}
	return d.distinct()
}

func sum(tuple []int) (total int) {
	for _, n := range tuple {
		total += n
	}
	return total
}

// product returns every tuple of indexes below sizes, unless they exceed limit.
func product(sizes []int, limit int) ([][]int, bool) {
	tuples := [][]int{{}}
	for _, size := range sizes {
		if len(tuples)*size > limit {
			return nil, false
		}
		var longer [][]int
		for i := range size {
			for _, tuple := range tuples {
				longer = append(longer, append(slices.Clip(tuple), i))
			}
		}
		tuples = longer
	}
	return tuples, true
}

// sample returns some of the tuples that product would. It tries each index of
// each member twice: with the other members at their simplest edge, and with
// them at their second, which passes guards such as x > 0. Random tuples make up
// the rest of limit.
func sample(sizes []int, limit int) [][]int {
	var tuples [][]int
	tuple := func(index func(size int) int) []int {
		out := make([]int, len(sizes))
		for i, size := range sizes {
			out[i] = index(size)
		}
		tuples = append(tuples, out)
		return out
	}
	for rest := range 2 {
		for i, size := range sizes {
			for index := range size {
				tuple(func(size int) int { return min(rest, size-1) })[i] = index
			}
		}
	}
	for s := NewSource(0); len(tuples) < limit; {
		tuple(s.IntN)
	}
	return tuples
}

func (b *Builder) structs(t reflect.Type, at place) *Domain {
	fields := slices.Collect(t.Fields())
	if len(fields) > 0 && !slices.ContainsFunc(fields, reflect.StructField.IsExported) {
		return b.parsed(t, b.withMemberHints(t, at))
	}
	members := make([]*Domain, t.NumField())
	for i := range members {
		if field := t.Field(i); field.IsExported() {
			members[i] = b.member(t, i, Hint{Read: at.Read, Numbers: at.Numbers, Strings: at.Strings})
		} else if field.Name != "_" {
			add(&b.Notes, "the unexported member %s is left zero", Key(t, i))
		}
	}
	return Struct(t, members, mostCombinations)
}

// withMemberHints is for a struct that is drawn whole, and not member by member.
func (b *Builder) withMemberHints(t reflect.Type, at place) place {
	for i := range t.NumField() {
		at.Hint = at.Merge(b.Hints[Key(t, i)])
	}
	if at.Read {
		b.reads++
	}
	return at
}

func (b *Builder) pointers(t reflect.Type, at place) *Domain {
	element := b.domain(t.Elem(), at)
	if element.undrawable {
		return undrawable(t)
	}
	pointer := func(v reflect.Value) reflect.Value { return as(t, as(t.Elem(), v).Addr()) }
	d := onlyZero(t)
	d.Partial = element.Partial
	// A pointer to nil cannot be saved, since it would come back as a nil pointer.
	mayBeNil := slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface}, t.Elem().Kind())
	d.admits = func(v reflect.Value) bool { return !mayBeNil || v.IsNil() || !v.Elem().IsNil() }
	for _, edge := range element.Edges {
		if v := pointer(edge); d.admits(v) {
			d.Edges = append(d.Edges, v)
		}
	}
	d.random = func(s *Source) reflect.Value { return pointer(element.Draw(s)) }
	return d
}

func (b *Builder) sequences(t reflect.Type, at place) *Domain {
	element := b.domain(t.Elem(), at)
	if element.undrawable {
		return undrawable(t)
	}
	build := func(length int, item func(i int) reflect.Value) reflect.Value {
		v := reflect.New(t).Elem()
		if t.Kind() == reflect.Slice {
			v.Set(reflect.MakeSlice(t, length, length))
		}
		for i := range v.Len() {
			v.Index(i).Set(item(i))
		}
		return v
	}
	repeat := func(length int, v reflect.Value) reflect.Value {
		return build(length, func(int) reflect.Value { return v })
	}
	d := &Domain{Type: t, Partial: element.Partial}
	if t.Kind() == reflect.Slice {
		d.Edges = append(d.Edges, reflect.Zero(t), repeat(1, element.typical()))
	}
	if at.Read || t.Kind() == reflect.Array || element.Members != nil {
		for _, edge := range element.Edges {
			d.Edges = append(d.Edges, repeat(1, edge))
		}
		d.Edges = append(d.Edges, build(2, func(i int) reflect.Value { return element.Edges[(i+1)%len(element.Edges)] }))
	}
	for _, n := range at.lengths(longestCollection) {
		d.Edges = append(d.Edges, repeat(n, element.typical()))
	}
	d.random = func(s *Source) reflect.Value {
		return build(s.IntN(5), func(int) reflect.Value { return element.Draw(s) })
	}
	return d
}

func (b *Builder) maps(t reflect.Type, at place) *Domain {
	key, element := b.domain(t.Key(), at), b.domain(t.Elem(), at)
	if key.undrawable || element.undrawable {
		return undrawable(t)
	}
	build := func(length int, entry func(i int) (k, v reflect.Value)) reflect.Value {
		m := reflect.MakeMapWithSize(t, length)
		for i := range length {
			if k, v := entry(i); k.Comparable() {
				m.SetMapIndex(k, v)
			}
		}
		return m
	}
	single := func(k, v reflect.Value) reflect.Value {
		return build(1, func(int) (_, _ reflect.Value) { return k, v })
	}
	d := &Domain{Type: t, Partial: key.Partial || element.Partial}
	d.Edges = append(d.Edges, reflect.Zero(t), single(key.typical(), element.typical()))
	if at.Read || element.Members != nil {
		d.Edges = append(d.Edges, reflect.MakeMap(t))
		for _, k := range key.Edges {
			d.Edges = append(d.Edges, single(k, element.typical()))
		}
		for _, v := range element.Edges {
			d.Edges = append(d.Edges, single(key.typical(), v))
		}
	}
	for _, n := range at.lengths(longestCollection) {
		d.Edges = append(d.Edges, build(n, func(i int) (_, _ reflect.Value) { return b.nthKey(key, i), element.typical() }))
	}
	d.random = func(s *Source) reflect.Value {
		return build(s.IntN(5), func(int) (_, _ reflect.Value) { return key.Draw(s), element.Draw(s) })
	}
	return d
}

// nthKey returns the key for entry i of a long map. Plain strings and integers
// never repeat. Other types take turns among their edges, so the map is shorter.
func (b *Builder) nthKey(key *Domain, i int) reflect.Value {
	if t := key.Type; b.ByType[t] == nil && b.Enums[t.String()] == nil && key.admits == nil {
		if t.Kind() == reflect.String {
			return as(t, reflect.ValueOf("k"+strconv.Itoa(i)))
		}
		if v, ok := integer(t, big.NewInt(int64(i))); ok {
			return v
		}
	}
	return key.Edges[i%len(key.Edges)]
}
