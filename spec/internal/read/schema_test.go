package read

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// A subschema has the keywords that these tests read. Those in
// integration/schema validate specs against the whole.
type subschema struct {
	Description string
	Properties  map[string]subschema
	Definitions map[string]subschema
	AnyOf       []subschema
	Enum        json.RawMessage
}

func readSchema(t *testing.T) (root subschema) {
	t.Helper()
	text, err := os.ReadFile("../../schema.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text, &root); err != nil {
		t.Fatal(err)
	}
	return root
}

func TestSchemaHasTheKeysOfTheParser(t *testing.T) {
	root := readSchema(t)
	root.Definitions["machine"] = root
	shapes := map[string]shape{
		"machine": machineShape, "state": stateShape, "event": eventShape, "field": fieldShape, "value": valueShape,
		"row": rowShape, "guard": guardShape, "timeout": timeoutShape, "claim": claimShape, "choice": choiceShape,
	}
	for name := range shapes {
		if _, ok := root.Definitions[name]; !ok {
			t.Errorf("the schema does not define %s", name)
		}
	}
	for name, definition := range root.Definitions {
		got, want := slices.Sorted(maps.Keys(definition.Properties)), slices.Sorted(slices.Values(shapes[name].keys))
		if !slices.Equal(got, want) {
			t.Errorf("%s has the keys %q in the schema, and %q in the parser", name, got, want)
		}
		for key, property := range definition.Properties {
			if property.Description == "" {
				t.Errorf("%s.%s has no description", name, key)
			}
		}
	}
}

func TestSchemaHasTheWarningsThatCanBeAllowed(t *testing.T) {
	definitions := readSchema(t).Definitions
	for name, want := range map[string][]source.Rule{"state": source.StateWarnings, "event": source.EventWarnings} {
		var got []source.Rule
		if err := json.Unmarshal(definitions[name].Properties["allow"].AnyOf[0].Enum, &got); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s can allow %q in the schema, and %q in the parser (%v)", name, got, want, err)
		}
	}
}
