package brp

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// These are the paths of the Bevy types that get special handling.
const (
	entityPath      = "bevy_ecs::entity::Entity"
	namePath        = "bevy_ecs::name::Name"
	childOfPath     = "bevy_ecs::hierarchy::ChildOf"
	childrenPath    = "bevy_ecs::hierarchy::Children"
	disabledPath    = "bevy_ecs::entity_disabling::Disabled"
	isResourcePath  = "bevy_ecs::resource::IsResource"
	virtualTimePath = "bevy_time::time::Time<bevy_time::virt::Virtual>"
)

// typeInfo describes a type in the result of registry.schema, or a variant of an enum there.
type typeInfo struct {
	ShortPath    string             `json:"shortPath"`
	Crate        string             `json:"crateName"`
	Kind         string             `json:"kind"`
	ReflectTypes []string           `json:"reflectTypes"`
	Properties   map[string]typeRef `json:"properties"`
	Required     []string           `json:"required"`
	PrefixItems  []typeRef          `json:"prefixItems"`
	Items        typeRef            `json:"items"`
	Key          typeRef            `json:"keyType"`
	Value        typeRef            `json:"valueType"`
	Variants     []variant          `json:"oneOf"`
	// Component is present from Bevy 0.19 on, for the types that the world has used.
	Component *struct {
		Mutable      bool   `json:"mutable"`
		Relationship string `json:"relationshipKind"`
	} `json:"componentInfo"`
}

// reflects reports whether the type registers a trait, such as Component or Serialize.
func (t *typeInfo) reflects(trait string) bool { return slices.Contains(t.ReflectTypes, trait) }

// isConstructible reports whether Bevy can build a value of the type from JSON, as far as the
// registry shows. A tuple struct without items has hidden fields, which Bevy can fill only if the
// type reflects Default or Deserialize.
func (t *typeInfo) isConstructible() bool {
	hasHiddenFields := t.Kind == "TupleStruct" && len(t.PrefixItems) == 0
	return !hasHiddenFields || t.reflects("Default") || t.reflects("Deserialize")
}

// fieldNames returns the names of a struct's fields. The registry gives the order of only the
// required fields, so the optional ones follow in alphabetical order.
func (t *typeInfo) fieldNames() []string {
	fields := slices.Clone(t.Required)
	for _, name := range slices.Sorted(maps.Keys(t.Properties)) {
		if !slices.Contains(t.Required, name) {
			fields = append(fields, name)
		}
	}
	return fields
}

// typeRef is a reference to another type in the registry. It holds that type's path.
type typeRef string

func (r *typeRef) UnmarshalJSON(text []byte) error {
	if string(text) == "false" {
		return nil // A tuple has "items": false.
	}
	var ref struct {
		Type struct {
			Path string `json:"$ref"`
		} `json:"type"`
	}
	err := json.Unmarshal(text, &ref)
	*r = typeRef(strings.TrimPrefix(ref.Type.Path, "#/$defs/"))
	return err
}

// variant is a variant of an enum. Its Kind is empty if it carries no data.
type variant struct{ typeInfo }

func (v *variant) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, &v.ShortPath)
	}
	return json.Unmarshal(text, &v.typeInfo)
}
