package driver

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
)

// An Object is a JSON object. It prints with its keys sorted.
type Object map[string]any

func (o Object) String() string {
	encoded, err := json.Marshal(o)
	if err != nil {
		panic(err)
	}
	return string(encoded)
}

// Former returns the name that a spec gives under "was".
func Former(name string) string { return "old_" + name }

// save returns the machine's JSON, and the same as a tree.
func (r *run) save() (encoded []byte, tree Object, err error) {
	if encoded, err = json.Marshal(r.current.Interface()); err != nil {
		return nil, nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	err = decoder.Decode(&tree)
	return encoded, tree, err
}

func (r *run) load(encoded []byte) (reflect.Value, error) {
	loaded := reflect.New(r.current.Type().Elem())
	return loaded, json.Unmarshal(encoded, loaded.Interface())
}

// rewrite copies a tree of JSON with other names, and with empty lists for null.
func rewrite(tree any, rename func(string) string) any {
	switch tree := tree.(type) {
	case nil:
		return []any{}
	case string:
		return rename(tree)
	case []any:
		list := make([]any, len(tree))
		for i, item := range tree {
			list[i] = rewrite(item, rename)
		}
		return list
	case map[string]any:
		object := Object{}
		for key, item := range tree {
			object[rename(key)] = rewrite(item, rename)
		}
		return object
	default:
		return tree
	}
}

func rewriteObject(tree Object, rename func(string) string) Object {
	return rewrite(map[string]any(tree), rename).(Object)
}

func (r *run) inspectJSON(o *Observation) error {
	encoded, tree, err := r.save()
	if err != nil {
		return err
	}
	o.Saved = rewriteObject(tree, func(name string) string { return name }).String()
	loaded, err := r.load(encoded)
	if err != nil {
		return err
	}
	o.Reloaded = r.snapshot(loaded.Elem())
	if again, err := json.Marshal(loaded.Interface()); err != nil || !bytes.Equal(again, encoded) {
		o.fault("%s is saved again as %s (%v)", encoded, again, err)
	}
	return nil
}

// reload goes on with the machine that is read from its JSON under former names.
func (r *run) reload(o *Observation) {
	o.Verdict.Kind = Accepted
	r.restoreAgain(o)
	_, tree, err := r.save()
	if err != nil {
		o.fault("saving: %v", err)
		return
	}
	r.breakRegions(o, tree)
	former := rewriteObject(tree, func(name string) string {
		if slices.Contains(r.Renamed, name) {
			return Former(name)
		}
		return name
	})
	loaded, err := r.load([]byte(former.String()))
	if err != nil {
		o.fault("loading %s: %v", former, err)
		return
	}
	r.current = loaded
}

func (r *run) restore(data reflect.Value) (reflect.Value, Verdict) {
	return construct(reflect.ValueOf(r.Restore), call(r.current, "State")[0], call(r.current, "Version")[0], data)
}

// restoreAgain checks that Restore takes regions, histories and held events from the data,
// and that New does not.
func (r *run) restoreAgain(o *Observation) {
	data := dataOf(r.current)
	if restored, v := r.restore(data); v.Kind != Accepted || !reflect.DeepEqual(restored.Interface(), r.current.Elem().Interface()) {
		o.fault("Restore gives %+v and %v", v, restored)
	}
	bare := pointerTo(data).Elem()
	for f, v := range bare.Fields() {
		if r.isOpaque(f.Name) || v.Kind() == stateKind {
			v.SetZero()
		}
	}
	got, gotVerdict := construct(reflect.ValueOf(r.New), data)
	want, wantVerdict := construct(reflect.ValueOf(r.New), bare)
	if gotVerdict.Kind != wantVerdict.Kind || got.IsValid() && !reflect.DeepEqual(got.Interface(), want.Interface()) {
		o.fault("New does not pass over what the machine remembers")
	}
}

// breakRegions checks that a region that is missing, or holds a state from outside it, is refused.
func (r *run) breakRegions(o *Observation, tree Object) {
	outside := call(r.current, "State")[0]
	for f, v := range dataOf(r.current).Fields() {
		if v.Kind() != stateKind || r.isOpaque(f.Name) || v.IsZero() {
			continue
		}
		region := nameOf(reflect.ValueOf(r.States[f.Name]))
		for _, wrong := range []reflect.Value{reflect.Zero(f.Type), outside} {
			data := pointerTo(dataOf(r.current)).Elem()
			data.FieldByName(f.Name).Set(wrong)
			if _, v := r.restore(data); v.Kind == Accepted {
				o.fault("Restore accepts %q in %s", nameOf(wrong), region)
			}
			fields := maps.Clone(tree["data"].(map[string]any))
			if fields[region] = nameOf(wrong); wrong.IsZero() {
				delete(fields, region)
			}
			broken := Object{"state": tree["state"], "version": tree["version"], "data": fields}
			if _, err := r.load([]byte(broken.String())); err == nil {
				o.fault("%s is decoded", broken)
			}
		}
	}
}
