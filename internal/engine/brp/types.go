package brp

import "github.com/ecsctl/ecsctl/schema"

// jsonForm says how Bevy writes a Rust type as JSON.
type jsonForm uint8

const (
	scalarForm  jsonForm = iota // a bool, number or string
	charForm                    // a string of one character
	entityForm                  // a wire id
	structForm                  // an object
	unitForm                    // null
	tupleForm                   // an array
	flatForm                    // one array of all the scalars inside, as for glam's vectors and matrices
	enumForm                    // a variant's name, or an object with one member
	optionForm                  // null or the value
	listForm                    // an array
	setForm                     // an array in no particular order
	mapForm                     // an object
	dynamicForm                 // the form of the only child; see dynamicType
	customForm                  // free-form JSON, which the registry does not describe
	opaqueForm                  // none: Bevy cannot serialise the type
)

func (f jsonForm) isScalar() bool { return f == scalarForm || f == charForm || f == entityForm }

// readability says how often Bevy can serialise the values of a type. Worse is greater.
type readability uint8

const (
	always  readability = iota
	usually             // The game's own Serialize writes the type, and may fail.
	sometimes
	never
)

// rustType maps a Rust type to a schema type and to its JSON form.
type rustType struct {
	*schema.Type
	form jsonForm
	path string
	// children holds the types of a struct's fields, of an enum's variants (nil for one without
	// data), of a map's key and value, or of a container's element.
	children []*rustType
	readable readability
	// usesSerde is set if Bevy writes the type with its Serialize trait instead of by reflection.
	usesSerde bool
	// lacksDeserialize is set for a type in customForm that the game cannot safely read back. Only serde
	// rejects a value that lacks a field, whereas reflection panics on it.
	lacksDeserialize bool
	// wrapperPath is the reflection path, such as ".0", through the newtype wrappers that the JSON omits.
	wrapperPath string
}

var anyType = &schema.Type{Kind: schema.KindAny}

// unreadable is the value of a component that Bevy cannot serialise.
var unreadable = schema.Opaque{Text: "unreadable"}

// dynamicType wraps a type that the schema cannot express, such as a recursive one or one whose
// values may be unreadable. The schema sees it as any, but its values are still encoded as inner's.
func dynamicType(inner *rustType) *rustType {
	return &rustType{Type: anyType, form: dynamicForm, children: []*rustType{inner}, readable: inner.readable}
}

// opaqueType returns the type of a value that Bevy cannot serialise.
func opaqueType() *rustType {
	return &rustType{
		Type:     &schema.Type{Kind: schema.KindOpaque, Name: unreadable.Text},
		form:     opaqueForm,
		readable: never,
	}
}

// holdsUnreadable reports whether the schema type can hold the value unreadable.
func (t *rustType) holdsUnreadable() bool { return t.Type == anyType || t.form == opaqueForm }

// containerType completes t as a container of elem. An empty container is readable whatever its
// element type.
func containerType(form jsonForm, t *schema.Type, elem *rustType) *rustType {
	t.Elem = elem.Type
	return &rustType{Type: t, form: form, children: []*rustType{elem}, readable: min(elem.readable, sometimes)}
}

// addField adds a struct field or an enum variant. child is nil for a variant without data.
func (t *rustType) addField(name string, child *rustType) {
	field := schema.Field{Name: name}
	if child != nil {
		field.Type = child.Type
		t.readable = max(t.readable, child.readable)
	}
	t.Fields = append(t.Fields, field)
	t.children = append(t.children, child)
}
