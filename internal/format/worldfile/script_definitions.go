package worldfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// ScriptDefinition is the JSON form of a function, procedure or prefab.
type ScriptDefinition struct {
	Kind       journal.DefinitionKind `json:"kind"`
	Name       string                 `json:"name"`
	Source     string                 `json:"source"`
	Variables  codec.Value            `json:"variables,omitzero"`
	Like       string                 `json:"like,omitzero"`
	Components codec.Value            `json:"components,omitzero"`
}

// ExportScriptDefinitions returns the JSON form of each definition. The result is never nil.
func ExportScriptDefinitions(ids backend.IDs, set *journal.Definitions) []ScriptDefinition {
	export := func(o *schema.Object) codec.Value {
		if len(o.Keys) == 0 {
			return codec.Value{}
		}
		return codec.Export(ids, o)
	}
	out := []ScriptDefinition{}
	for _, d := range set.All() {
		out = append(out, ScriptDefinition{
			Kind:       d.Kind,
			Name:       d.Name,
			Source:     d.Source,
			Variables:  export(d.Vars),
			Like:       d.Parent,
			Components: export(d.Components),
		})
	}
	return out
}

// ImportScriptDefinitions validates a list of definitions, and returns them as a set.
func ImportScriptDefinitions(ids backend.IDs, list []ScriptDefinition) (*journal.Definitions, error) {
	var set *journal.Definitions
	for _, item := range list {
		var err error
		set, err = item.addTo(ids, set)
		if err != nil {
			return nil, err
		}
	}
	return set, nil
}

// addTo validates s, and returns set with s added.
func (s ScriptDefinition) addTo(ids backend.IDs, set *journal.Definitions) (*journal.Definitions, error) {
	d := &journal.Definition{Kind: s.Kind, Name: s.Name, Parent: s.Like}
	vars, varsOK := importObject(ids, s.Variables)
	components, componentsOK := importObject(ids, s.Components)
	switch {
	case !slices.Contains(journal.DefinitionKinds, s.Kind):
		return nil, fmt.Errorf(`the kind of a definition is "fn", "proc" or "prefab", not %q`, s.Kind)
	case s.Name == "" || s.Source == "":
		return nil, errors.New("a definition needs a name and a source")
	case set.Get(s.Kind, s.Name) != nil:
		return nil, fmt.Errorf("%s is listed twice", d)
	case !varsOK:
		return nil, fmt.Errorf("%s has bad variables", d)
	case !componentsOK || slices.ContainsFunc(components.Values, isNotList):
		return nil, fmt.Errorf("%s has bad components", d)
	}
	d.Script = journal.Script{Source: s.Source, Vars: vars, File: d.String(), Line: 1}
	d.Components = components
	return set.With(d), nil
}

// importObject converts v to an object whose keys are strings. An absent value is an empty object.
func importObject(ids backend.IDs, v codec.Value) (*schema.Object, bool) {
	imported, err := v.Import(ids)
	o, isObject := cmp.Or[any](imported, &schema.Object{}).(*schema.Object)
	return o, err == nil && isObject && !slices.ContainsFunc(o.Keys, isNotString)
}

func isNotList(v any) bool {
	_, ok := v.([]any)
	return !ok
}

func (r *reader) readScriptDefinitions(d *codec.Decoder) error {
	var set *journal.Definitions
	err := d.Each(func() error {
		offset := d.InputOffset()
		var item ScriptDefinition
		err := unmarshal(d, &item)
		if err != nil {
			return err
		}
		set, err = item.addTo(d.IDs, set)
		if err != nil {
			return codec.At(offset, err)
		}
		return nil
	})
	r.tx.Meta.Definitions = set
	return err
}
