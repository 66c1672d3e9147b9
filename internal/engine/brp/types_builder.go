package brp

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/schema"
)

// typeBuilder builds a rustType for each type in the registry.
type typeBuilder struct {
	registry map[string]*typeInfo
	quirks   map[string]quirk
	built    map[string]*rustType // an entry with a nil Type is still being built
}

// typeOf returns the type that ref refers to, and builds it on first use.
func (b *typeBuilder) typeOf(ref typeRef) *rustType {
	path := string(ref)
	if t := b.built[path]; t != nil {
		if t.Type == nil {
			return dynamicType(t) // The type contains itself.
		}
		return t
	}
	t := &rustType{}
	b.built[path] = t
	*t = *b.build(path)
	return t
}

func (b *typeBuilder) build(path string) *rustType {
	if t := builtinType(path); t != nil {
		return t
	}
	info := b.registry[path]
	if info == nil {
		return opaqueType()
	}
	usesSerde := info.reflects("Serialize")
	custom := &rustType{
		Type:             anyType,
		form:             customForm,
		path:             path,
		usesSerde:        usesSerde,
		lacksDeserialize: !info.reflects("Deserialize"),
		readable:         usually,
	}
	if b.quirks[path].freeForm {
		return custom
	}

	t := *b.buildByKind(path, info)
	if usesSerde && t.readable > usually {
		// Serde can write the type although reflection cannot, so the registry does not describe its JSON.
		return custom
	}
	if usesSerde && !isEnginePath(path) {
		t.readable = usually
	}
	if usesSerde && t.form == structForm {
		if len(t.children) == 0 && !b.quirks[path].hasBraces {
			t.form = unitForm
		} else if info.Crate == "glam" {
			t.form = flatForm
		}
	}
	// A newtype that is written by reflection keeps the path of the type that it wraps.
	if usesSerde || t.path == "" {
		t.path = path
		t.usesSerde = usesSerde
	}
	addDefaultsAndLimits(path, t.Type)
	return &t
}

// buildByKind builds a type as the registry describes it.
func (b *typeBuilder) buildByKind(path string, info *typeInfo) *rustType {
	switch info.Kind {
	case "Struct", "Tuple":
		return b.buildStruct(info, b.quirks[path].skippedFields)
	case "TupleStruct":
		return b.buildNewtypeOrStruct(info)
	case "List":
		return containerType(listForm, &schema.Type{Kind: schema.KindList}, b.typeOf(info.Items))
	case "Set":
		return containerType(setForm, &schema.Type{Kind: schema.KindList}, b.typeOf(info.Items))
	case "Array":
		if n, ok := arrayLen(path); ok {
			return containerType(listForm, &schema.Type{Kind: schema.KindArray, Len: n}, b.typeOf(info.Items))
		}
	case "Map":
		return b.buildMap(info)
	case "Enum":
		return b.buildEnum(path, info)
	}
	return opaqueType()
}

// arrayLen returns the length in the path of an array type, such as [f32; 3].
func arrayLen(path string) (n int, ok bool) {
	suffix := path[strings.LastIndex(path, ";")+1:]
	n, err := strconv.Atoi(strings.Trim(suffix, " ]"))
	return n, err == nil
}

// buildNewtypeOrStruct unwraps a tuple of exactly one item, as Bevy's JSON does.
func (b *typeBuilder) buildNewtypeOrStruct(info *typeInfo) *rustType {
	if len(info.PrefixItems) != 1 {
		return b.buildStruct(info, nil)
	}
	inner := *b.typeOf(info.PrefixItems[0])
	inner.wrapperPath += ".0"
	return &inner
}

// buildStruct builds a struct without the skipped fields, or a tuple. A tuple's fields are named _0, _1 and so on.
func (b *typeBuilder) buildStruct(info *typeInfo, skipped []string) *rustType {
	t := &rustType{Type: &schema.Type{Kind: schema.KindStruct}, form: structForm}
	if info.Kind != "Struct" {
		t.form = tupleForm
	}
	for _, name := range info.fieldNames() {
		if !slices.Contains(skipped, name) {
			t.addField(name, b.typeOf(info.Properties[name]))
		}
	}
	for i, item := range info.PrefixItems {
		t.addField("_"+strconv.Itoa(i), b.typeOf(item))
	}
	return t
}

func (b *typeBuilder) buildMap(info *typeInfo) *rustType {
	key := b.typeOf(info.Key)
	value := b.typeOf(info.Value)
	t := containerType(mapForm, &schema.Type{Kind: schema.KindMap, Key: key.Type}, value)
	t.children = []*rustType{key, value}
	if !key.form.isScalar() {
		t.readable = sometimes // JSON cannot hold such keys, so only an empty map is readable.
	}
	return t
}

// buildEnum builds an enum, or an optional type for Rust's Option.
func (b *typeBuilder) buildEnum(path string, info *typeInfo) *rustType {
	if len(info.Variants) == 0 {
		return opaqueType()
	}
	t := &rustType{Type: &schema.Type{Kind: schema.KindEnum}, form: enumForm}
	for _, v := range info.Variants {
		var payload *rustType
		if v.Kind != "" {
			payload = b.buildNewtypeOrStruct(&v.typeInfo)
		}
		t.addField(v.ShortPath, payload)
	}
	some := t.children[len(t.children)-1] // Some is the last variant of an Option.
	if strings.HasPrefix(path, "core::option::Option<") && some != nil {
		t = containerType(optionForm, &schema.Type{Kind: schema.KindOptional}, some)
		if some.Nilable() {
			t.Type = some.Type
		}
	}
	// One unreadable variant does not make the others unreadable.
	t.readable = min(t.readable, sometimes)
	return t
}
