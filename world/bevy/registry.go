package bevy

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/names"
)

// The engine's types that mean something here.
const (
	entityPath   = "bevy_ecs::entity::Entity"
	namePath     = "bevy_ecs::name::Name"
	childOfPath  = "bevy_ecs::hierarchy::ChildOf"
	childrenPath = "bevy_ecs::hierarchy::Children"
	disabledPath = "bevy_ecs::entity_disabling::Disabled"
	resourcePath = "bevy_ecs::resource::IsResource"
	virtualPath  = "bevy_time::time::Time<bevy_time::virt::Virtual>"
)

// typeInfo is an entry of registry.schema, or a variant in one.
type typeInfo struct {
	ShortPath    string               `json:"shortPath"`
	Crate        string               `json:"crateName"`
	Kind         string               `json:"kind"`
	ReflectTypes []string             `json:"reflectTypes"`
	Properties   map[string]reference `json:"properties"`
	Required     []string             `json:"required"`
	PrefixItems  []reference          `json:"prefixItems"`
	Items        reference            `json:"items"`
	Key          reference            `json:"keyType"`
	Value        reference            `json:"valueType"`
	Variants     []variant            `json:"oneOf"`
	// Component is there from Bevy 0.19, for the types that the world has used.
	Component *struct {
		Mutable      bool   `json:"mutable"`
		Relationship string `json:"relationshipKind"`
	} `json:"componentInfo"`
}

func (t *typeInfo) reflects(trait string) bool { return slices.Contains(t.ReflectTypes, trait) }

// constructible is false for the one kind of type that the registry shows to have
// hidden fields, a tuple struct with no items, unless Bevy has a default to fill them from.
func (t *typeInfo) constructible() bool {
	return t.Kind != "TupleStruct" || len(t.PrefixItems) > 0 || t.reflects("Default") || t.reflects("Deserialize")
}

// fieldNames returns a struct's fields. The schema gives no order for the options, so they come last.
func (t *typeInfo) fieldNames() []string {
	options := slices.DeleteFunc(slices.Sorted(maps.Keys(t.Properties)), func(name string) bool { return slices.Contains(t.Required, name) })
	return slices.Concat(t.Required, options)
}

// reference is the path of another type.
type reference string

func (r *reference) UnmarshalJSON(text []byte) error {
	if string(text) == "false" { // the items of a tuple
		return nil
	}
	var ref struct {
		Type struct {
			Path string `json:"$ref"`
		} `json:"type"`
	}
	err := json.Unmarshal(text, &ref)
	*r = reference(strings.TrimPrefix(ref.Type.Path, "#/$defs/"))
	return err
}

// variant is a value of an enum. It has no Kind if it carries no data.
type variant struct{ typeInfo }

func (v *variant) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, &v.ShortPath)
	}
	return json.Unmarshal(text, &v.typeInfo)
}

// shortPath drops the modules from a type's path, and from its arguments.
func shortPath(path string) string {
	var out []byte
	word := 0
	for i := 0; i < len(path); i++ {
		if strings.HasPrefix(path[i:], "::") {
			out, i = out[:word], i+1
			continue
		}
		out = append(out, path[i])
		if strings.IndexByte("<>()[],;& ", path[i]) >= 0 {
			word = len(out)
		}
	}
	return string(out)
}

// shortName is shortPath as a word that needs no quotes: Time<Virtual> is Time_Virtual.
func shortName(path string) string {
	words := strings.FieldsFunc(shortPath(path), func(r rune) bool { return !names.IsWordRune(r) })
	return cmp.Or(strings.Join(words, "_"), "component")
}

// flip turns Bevy's number for an entity into an index and a generation, and back: it stores the index inverted.
func flip(id uint64) uint64 { return id ^ 0xffffffff }

// placeholder is Bevy's number for no entity.
const placeholder = 1
