package bevy

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/schema"
)

// form is how a Rust type travels.
type form uint8

const (
	scalarForm form = iota // a bool, number or string
	charForm               // a string of one character
	entityForm             // a number
	structForm             // an object
	unitForm               // null
	tupleForm              // an array
	flatForm               // one array of all the scalars inside, as glam's vectors and matrices do
	enumForm               // a name, or an object of one member
	optionForm             // null or the value
	listForm               // an array
	setForm                // an array in no order
	mapForm                // an object
	looseForm              // as its one part does, which no schema type can stand for
	freeForm               // in a way of its own, which the registry does not describe
	sealedForm             // not at all
)

// shape is a Rust type: what it is here, and how it travels.
type shape struct {
	*schema.Type
	form  form
	path  string
	parts []*shape // of the fields or variants; or the element, after any key
	// own is set if it has a serde form, and closed if the game cannot take that form back.
	own, closed bool
	// steps leads, in a path of Rust's, through the wrappers that the JSON leaves out.
	steps string
	// readable says whether Bevy can serialise a value.
	readable certainty
}

type certainty uint8

const (
	always certainty = iota
	sometimes
	never
)

var anyType = &schema.Type{Kind: schema.KindAny}

// shaper makes shapes from the registry.
type shaper struct {
	types map[string]*typeInfo
	// free has the types that were seen to differ from their schemas.
	free   map[string]bool
	shapes map[string]*shape // one with no Type is still being made
}

func (s *shaper) of(path reference) *shape {
	if known := s.shapes[string(path)]; known != nil && known.Type == nil {
		return loose(known) // it contains itself
	} else if known != nil {
		return known
	}
	made := &shape{}
	s.shapes[string(path)] = made
	*made = *s.make(string(path))
	return made
}

func loose(inner *shape) *shape {
	return &shape{Type: anyType, form: looseForm, parts: []*shape{inner}, readable: inner.readable}
}

func sealed() *shape {
	return &shape{Type: &schema.Type{Kind: schema.KindOpaque, Name: unreadable.Text}, form: sealedForm, readable: never}
}

func (s *shaper) make(path string) *shape {
	info := s.types[path]
	if known := leaf(path); known != nil {
		return known
	} else if info == nil {
		return sealed()
	}
	own := info.reflects("Serialize")
	free := &shape{Type: anyType, form: freeForm, path: path, own: own, closed: !info.reflects("Deserialize")}
	if s.free[path] {
		return free
	}
	made := *s.structure(path, info)
	if own && made.readable != always {
		return free
	}
	if own && made.form == structForm && len(made.parts) == 0 {
		made.form = unitForm
	} else if own && made.form == structForm && info.Crate == "glam" {
		made.form = flatForm
	}
	if own || made.path == "" { // a wrapper goes by the name of what it wraps
		made.path, made.own = path, own
	}
	adjust(path, made.Type)
	return &made
}

func (s *shaper) structure(path string, info *typeInfo) *shape {
	switch info.Kind {
	case "Struct", "Tuple", "TupleStruct":
		return s.product(info, info.Kind == "TupleStruct")
	case "List":
		return wrap(listForm, &schema.Type{Kind: schema.KindList}, s.of(info.Items))
	case "Set":
		return wrap(setForm, &schema.Type{Kind: schema.KindList}, s.of(info.Items))
	case "Array":
		if n, err := strconv.Atoi(strings.Trim(path[strings.LastIndex(path, ";")+1:], " ]")); err == nil {
			return wrap(listForm, &schema.Type{Kind: schema.KindArray, Len: n}, s.of(info.Items))
		}
	case "Map":
		key := s.of(info.Key)
		made := wrap(mapForm, &schema.Type{Kind: schema.KindMap, Key: key.Type}, s.of(info.Value))
		made.parts = append([]*shape{key}, made.parts...)
		if key.form > entityForm {
			made.readable = sometimes // JSON's keys are strings
		}
		return made
	case "Enum":
		return s.enum(path, info)
	}
	return sealed()
}

func wrap(f form, t *schema.Type, elem *shape) *shape {
	t.Elem = elem.Type
	return &shape{Type: t, form: f, parts: []*shape{elem}, readable: min(elem.readable, sometimes)}
}

// product makes a struct. A tuple's fields are _0, _1 and so on; with unwrap, one of a single field is that field.
func (s *shaper) product(info *typeInfo, unwrap bool) *shape {
	if unwrap && len(info.PrefixItems) == 1 {
		inner := *s.of(info.PrefixItems[0])
		inner.steps += ".0"
		return &inner
	}
	made := &shape{Type: &schema.Type{Kind: schema.KindStruct}, form: structForm}
	for _, name := range info.fieldNames() {
		made.add(name, s.of(info.Properties[name]))
	}
	if info.Kind != "Struct" {
		made.form = tupleForm
	}
	for i, item := range info.PrefixItems {
		made.add("_"+strconv.Itoa(i), s.of(item))
	}
	return made
}

func (sh *shape) add(name string, part *shape) {
	f := schema.Field{Name: name}
	if part != nil {
		f.Type, sh.readable = part.Type, max(sh.readable, part.readable)
	}
	sh.Fields, sh.parts = append(sh.Fields, f), append(sh.parts, part)
}

func (s *shaper) enum(path string, info *typeInfo) *shape {
	if len(info.Variants) == 0 {
		return sealed()
	}
	made := &shape{Type: &schema.Type{Kind: schema.KindEnum}, form: enumForm}
	for _, v := range info.Variants {
		var data *shape
		if v.Kind != "" {
			data = s.product(&v.typeInfo, true)
		}
		made.add(v.ShortPath, data)
	}
	if some := made.parts[len(made.parts)-1]; strings.HasPrefix(path, "core::option::Option<") && some != nil {
		made = wrap(optionForm, &schema.Type{Kind: schema.KindOptional}, some)
		if some.Nilable() {
			made.Type = some.Type
		}
	}
	made.readable = min(made.readable, sometimes)
	return made
}

// leaf returns the shape of a type that the registry does not take apart, or describes wrongly.
func leaf(path string) *shape {
	plain := func(f form, t schema.Type) *shape { return &shape{Type: &t, form: f, path: path} }
	switch path {
	case "bool":
		return plain(scalarForm, schema.Type{Kind: schema.KindBool})
	case "alloc::string::String", "alloc::borrow::Cow<str>", "std::path::PathBuf", "smol_str::SmolStr", namePath:
		return plain(scalarForm, schema.Type{Kind: schema.KindString})
	case "char":
		return plain(charForm, schema.Type{Kind: schema.KindString})
	case entityPath:
		return plain(entityForm, schema.Type{Kind: schema.KindEntity})
	case "core::time::Duration":
		made := plain(structForm, schema.Type{Kind: schema.KindStruct})
		made.own = true
		made.add("secs", leaf("u64"))
		made.add("nanos", leaf("u32"))
		made.Fields[1].Type.Max = int64(999_999_999)
		return made
	case "usize", "isize":
		return leaf(path[:1] + "64")
	case "u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64", "f32", "f64":
		bits, _ := strconv.Atoi(path[1:]) // it is one of those above
		kind := map[byte]schema.Kind{'u': schema.KindUint, 'i': schema.KindInt, 'f': schema.KindFloat}[path[0]]
		return plain(scalarForm, schema.Type{Kind: kind, Bits: bits})
	}
	return nil
}

// adjust adds what the registry leaves out: the defaults that make a new entity visible, and the limits of the engine's clocks.
func adjust(path string, t *schema.Type) {
	for i := range t.Fields {
		switch f := &t.Fields[i]; {
		case (path == "glam::Quat" || path == "glam::DQuat") && f.Name == "w":
			f.Default = 1.0
		case path == "bevy_transform::components::transform::Transform" && f.Name == "scale":
			f.Default, _ = f.Type.Coerce(&schema.Object{Keys: []any{"x", "y", "z"}, Values: []any{1.0, 1.0, 1.0}}) // or none
		case path == "bevy_time::virt::Virtual" && f.Name == "relative_speed":
			f.Type, f.Default = &schema.Type{Kind: schema.KindFloat, Bits: 64, Min: 0.0, Max: 100.0}, 1.0 // faster, its fixed steps can swamp it
		case slices.Contains([]string{"bevy_time::virt::Virtual", "bevy_time::fixed::Fixed"}, path), strings.HasPrefix(path, "bevy_time::time::Time<"):
			f.ReadOnly = f.Name != "context" && f.Name != "paused" // a period of zero would panic the game
		}
	}
}
