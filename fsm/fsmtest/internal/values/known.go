package values

import (
	"encoding/json"
	"net"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/deep"
)

// epoch has no monotonic reading and no location, which JSON would drop.
var epoch = time.Date(2030, time.January, 2, 3, 4, 5, 0, time.UTC)

// wellKnown returns the domain of a standard type that cannot be drawn by its
// kind, as not every []byte is a json.RawMessage. It returns nil for other types.
func (b *Builder) wellKnown(t reflect.Type, at place) *Domain {
	switch t {
	case reflect.TypeFor[time.Time]():
		return times(t, at.Hint)
	case reflect.TypeFor[json.RawMessage]():
		return documents(t, at.Hint)
	case reflect.TypeFor[json.Number]():
		return listed(t, at.numerals()...)
	case reflect.TypeFor[url.URL]():
		return urls(t, b.withMemberHints(t, at).Hint)
	case reflect.TypeFor[net.IP]():
		return listed(t, nil, net.IPv4(192, 0, 2, 1), net.ParseIP("2001:db8::1"))
	case reflect.TypeFor[*time.Location]():
		return listed(t, time.UTC, time.FixedZone("", 3600))
	}
	if t.Kind() == reflect.Interface && t.NumMethod() == 0 {
		// Only the types that JSON decodes into come back as they were.
		d := listed[any](t, nil, "a", 1.0, true, []any{"a"}, map[string]any{"a": 1.0})
		d.Edges = append(d.Edges, listed(t, at.Strings...).Edges...)
		return d
	}
	return nil
}

func (h Hint) numerals() []string {
	out := []string{"0", "1", "-1"}
	for _, n := range h.integers() {
		out = append(out, n.String())
	}
	return out
}

func times(t reflect.Type, h Hint) *Domain {
	const century = 100 * 365 * 24 * time.Hour
	offsets := integers(reflect.TypeFor[time.Duration](), h)
	after := func(offset reflect.Value) reflect.Value {
		return reflect.ValueOf(epoch.Add(time.Duration(offset.Int()) % century))
	}
	d := &Domain{Type: t, random: func(s *Source) reflect.Value { return after(offsets.Draw(s)) }}
	for _, offset := range offsets.Edges {
		d.Edges = append(d.Edges, after(offset))
	}
	if h.Nil {
		d.Edges = append(d.Edges, reflect.Zero(t))
	}
	return d
}

// documents leaves out null, which a machine loads as no document.
func documents(t reflect.Type, h Hint) *Domain {
	d := listed(t, nil, []byte(`{}`))
	if h.Read {
		d.Edges = append(d.Edges, listed(t, `1`).Edges...)
	}
	for _, text := range h.Strings {
		if compact, err := json.Marshal(json.RawMessage(text)); err == nil && string(compact) != "null" {
			d.Edges = append(d.Edges, listed(t, compact).Edges...)
		}
	}
	for _, n := range h.lengths(longestText) {
		d.Edges = append(d.Edges, listed(t, strconv.Quote(strings.Repeat("a", n-2))).Edges...)
	}
	others := listed(t, `[]`, `true`, `-1.5`, `"é<&>"`, `{"a":[1,{"b":null}]}`)
	d.random = others.Draw
	return d
}

// urls tries each string constant as a host and as a scheme.
func urls(t reflect.Type, h Hint) *Domain {
	d := listed(t, url.URL{Scheme: "https", Host: "example.com"}, url.URL{Path: "/a", RawQuery: "b=c"})
	for _, text := range h.Strings {
		if u, err := url.Parse("https://" + text); err == nil && u.User == nil && text != "" {
			d.Edges = append(d.Edges, reflect.ValueOf(*u))
		}
		if u, err := url.Parse(text + "://example.com"); err == nil && u.Scheme == text {
			d.Edges = append(d.Edges, reflect.ValueOf(*u))
		}
	}
	return d
}

// standIn returns a value that does nothing, for an interface, a func or a
// channel. It adds nil only if the spec expects that, since callers do not pass
// it by mistake.
func (b *Builder) standIn(t reflect.Type, at place) *Domain {
	v, is := deep.StandIn(t)
	if !v.IsValid() {
		return b.cannotDraw(t, at)
	}
	d := &Domain{Type: t, Edges: []reflect.Value{as(t, v)}}
	if at.Nil {
		d.Edges, is = append(d.Edges, reflect.Zero(t)), is+", or nil"
	}
	add(&b.Notes, "%s (%s) is %s", at.name, b.Printer.Type(t), is)
	return d
}
