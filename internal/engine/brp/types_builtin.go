package brp

import (
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/schema"
)

const (
	transformPath    = "bevy_transform::components::transform::Transform"
	virtualClockPath = "bevy_time::virt::Virtual"
	fixedClockPath   = "bevy_time::fixed::Fixed"

	// maxRelativeSpeed limits the speed of virtual time. Any faster, and the fixed-step systems can
	// overwhelm the game.
	maxRelativeSpeed = 100.0
)

// numberKinds maps the first letter of a Rust number type to its schema kind.
var numberKinds = map[byte]schema.Kind{'u': schema.KindUint, 'i': schema.KindInt, 'f': schema.KindFloat}

// builtinType returns the type for a path that the registry treats as opaque or describes wrongly.
// It returns nil for any other path.
func builtinType(path string) *rustType {
	newType := func(form jsonForm, t schema.Type) *rustType { return &rustType{Type: &t, form: form, path: path} }
	switch path {
	case "bool":
		return newType(scalarForm, schema.Type{Kind: schema.KindBool})
	case "alloc::string::String", "alloc::borrow::Cow<str>", "std::path::PathBuf", "smol_str::SmolStr", namePath:
		return newType(scalarForm, schema.Type{Kind: schema.KindString})
	case "char":
		return newType(charForm, schema.Type{Kind: schema.KindString})
	case entityPath:
		return newType(entityForm, schema.Type{Kind: schema.KindEntity})
	case "core::time::Duration":
		nanos := builtinType("u32")
		nanos.Max = int64(999_999_999)
		t := newType(structForm, schema.Type{Kind: schema.KindStruct})
		t.usesSerde = true
		t.addField("secs", builtinType("u64"))
		t.addField("nanos", nanos)
		return t
	case "usize":
		return builtinType("u64")
	case "isize":
		return builtinType("i64")
	case "u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64", "f32", "f64":
		bits, _ := strconv.Atoi(path[1:]) // Each of these paths ends in a number.
		return newType(scalarForm, schema.Type{Kind: numberKinds[path[0]], Bits: bits})
	}
	return nil
}

// addDefaultsAndLimits adds what the registry leaves out of a type: the defaults that make a new
// entity visible, and the limits that protect Bevy's clocks.
func addDefaultsAndLimits(path string, t *schema.Type) {
	isQuaternion := path == "glam::Quat" || path == "glam::DQuat"
	isClock := path == virtualClockPath || path == fixedClockPath || strings.HasPrefix(path, "bevy_time::time::Time<")
	for i := range t.Fields {
		f := &t.Fields[i]
		switch {
		case isQuaternion && f.Name == "w":
			f.Default = 1.0
		case path == transformPath && f.Name == "scale":
			ones := &schema.Object{Keys: []any{"x", "y", "z"}, Values: []any{1.0, 1.0, 1.0}}
			f.Default, _ = f.Type.Coerce(ones) // A scale of another type gets no default.
		case path == virtualClockPath && f.Name == "relative_speed":
			f.Type = &schema.Type{Kind: schema.KindFloat, Bits: 64, Min: 0.0, Max: maxRelativeSpeed}
			f.Default = 1.0
		case isClock:
			// The other fields are unsafe to edit. For example, a period of zero panics the game.
			f.ReadOnly = f.Name != "context" && f.Name != "paused"
		}
	}
}
