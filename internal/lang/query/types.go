package query

import (
	"github.com/ecsctl/ecsctl/schema"
)

// These are the types that expressions can have, besides those in the schema. Throughout the package,
// a nil type means that the type is unknown until run time.
var (
	EntityType   = &schema.Type{Kind: schema.KindEntity}
	EntitiesType = listOf(EntityType)
	IntType      = &schema.Type{Kind: schema.KindInt, Bits: 64}

	boolType    = &schema.Type{Kind: schema.KindBool}
	numberType  = &schema.Type{Kind: schema.KindFloat, Bits: 64}
	stringType  = &schema.Type{Kind: schema.KindString}
	anyType     = &schema.Type{Kind: schema.KindAny}
	listType    = listOf(nil)
	stringsType = listOf(stringType)
	mapType     = &schema.Type{Kind: schema.KindMap, Key: anyType, Elem: anyType}
)

func listOf(elem *schema.Type) *schema.Type {
	if elem == nil {
		elem = anyType
	}
	return &schema.Type{Kind: schema.KindList, Elem: elem}
}

// ElemType returns the type of the items of a list, or nil if it is unknown.
func ElemType(list *schema.Type) *schema.Type {
	if classOf(list) != aList {
		return nil
	}
	return knownType(list.Required().Elem)
}

// knownType returns t without its optional wrapper, or nil if the class of its values is unknown.
func knownType(t *schema.Type) *schema.Type {
	if classOf(t) == unknown {
		return nil
	}
	return t.Required()
}

// class is a set of types that operators treat alike. Its value is the phrase used in error
// messages.
type class string

const (
	unknown  class = "a value"
	aBool    class = "true or false"
	aNumber  class = "a number"
	aString  class = "a string"
	anEntity class = "an entity"
	aList    class = "a list"
	anObject class = "a struct or map"
	anOpaque class = "an opaque value"
)

func classOf(t *schema.Type) class {
	if t == nil {
		return unknown
	}
	t = t.Required()
	switch t.Kind {
	case schema.KindBool:
		return aBool
	case schema.KindInt, schema.KindUint, schema.KindFloat:
		return aNumber
	case schema.KindString:
		return aString
	case schema.KindEntity:
		return anEntity
	case schema.KindList, schema.KindArray:
		return aList
	case schema.KindStruct, schema.KindMap:
		return anObject
	case schema.KindOpaque:
		return anOpaque
	case schema.KindEnum:
		for _, f := range t.Fields {
			if f.Type != nil { // a variant with a payload is an object, and the others are strings
				return unknown
			}
		}
		return aString
	}
	return unknown
}

func classOfValue(v any) class {
	switch v.(type) {
	case bool:
		return aBool
	case int64, uint64, float64:
		return aNumber
	case string:
		return aString
	case schema.Entity:
		return anEntity
	case []any:
		return aList
	case *schema.Object:
		return anObject
	case schema.Opaque:
		return anOpaque
	}
	return unknown
}

// commonType returns a type that covers the values of both a and b, or nil if there is none.
func commonType(a, b *schema.Type) *schema.Type {
	if a == b {
		return a
	}
	if classOf(a) != classOf(b) {
		return nil
	}
	if t := commonVectorType(a, b); t != nil {
		return t
	}
	switch classOf(a) {
	case aList:
		return listOf(commonType(ElemType(a), ElemType(b)))
	case aBool:
		return boolType
	case aNumber:
		return numberType
	case aString:
		return stringType
	case anEntity:
		return EntityType
	}
	return nil
}
