package codec

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// Decoder reads values from a stream of JSON tokens.
type Decoder struct {
	*jsontext.Decoder
	// IDs parses entity ids. If it is nil, entities are read as [schema.Ref] values.
	IDs backend.IDs

	depth int // the number of nested calls of Read
}

// Error reports a value that is valid JSON, but is not allowed where it stands.
type Error struct {
	Offset int64 // the end of the token that precedes the wrong value
	Err    error
}

func (e *Error) Error() string { return e.Err.Error() }

// Unwrap returns the reason.
func (e *Error) Unwrap() error { return e.Err }

// At attaches an input offset to err. It returns err itself if err is nil or has an offset.
func At(offset int64, err error) error {
	var placed *Error
	var syntax *jsontext.SyntacticError
	if err == nil || errors.As(err, &placed) || errors.As(err, &syntax) {
		return err
	}
	return &Error{offset, err}
}

// Read reads a value of type t. A nil t means the type any. Missing fields take their defaults.
// Read does not check ranges and enum values, because Go code can store values outside them.
func (d *Decoder) Read(t *schema.Type) (any, error) {
	offset := d.InputOffset()
	if d.depth >= 2*value.MaxDepth {
		return nil, At(offset, value.ErrTooLarge)
	}
	d.depth++
	v, err := d.read(t)
	d.depth--
	return v, At(offset, err)
}

func (d *Decoder) read(t *schema.Type) (any, error) {
	kind := d.PeekKind()
	if t == nil || t.Required().Kind == schema.KindAny || (kind == 'n' && t.Nilable()) {
		return d.readAny()
	}
	t = t.Required()
	switch {
	case kind == '[' && (t.Kind == schema.KindList || t.Kind == schema.KindArray):
		items, err := d.readList(t.Elem)
		if err == nil && t.Kind == schema.KindArray && len(items) != t.Len {
			err = fmt.Errorf("want %s, got %d", names.Count(t.Len, "item"), len(items))
		}
		return items, err
	case kind == '{' && t.Kind == schema.KindStruct:
		return d.readStruct(t)
	case kind == '{' && t.Kind == schema.KindEnum && slices.ContainsFunc(t.Fields, hasData):
		return d.readVariant(t)
	case (kind == '{' || kind == '[') && t.Kind == schema.KindMap:
		return d.readMap(t)
	case kind == '0' && t.Kind == schema.KindFloat:
		token, err := d.ReadToken()
		if err != nil {
			return nil, err
		}
		f, err := token.Float()
		if err != nil {
			return nil, fmt.Errorf("%s overflows float", token)
		}
		return d.convertScalar(t, f)
	}
	v, err := d.readAny()
	if err != nil {
		return nil, err
	}
	return d.convertScalar(t, v)
}

// hasData reports whether a variant of an enum carries a value.
func hasData(f schema.Field) bool { return f.Type != nil }

// convertScalar converts v, which was read without its type, to a value of type t.
func (d *Decoder) convertScalar(t *schema.Type, v any) (any, error) {
	if text, ok := v.(string); ok {
		var err error
		switch t.Kind {
		case schema.KindInt, schema.KindUint:
			v, err = parseInteger(text)
		case schema.KindFloat:
			v, err = parseSpecialFloat(text)
		case schema.KindEntity:
			v, err = d.resolveEntity(schema.Ref{ID: text})
		case schema.KindOpaque:
			v = schema.Opaque{Text: text}
		case schema.KindEnum:
			if !slices.ContainsFunc(t.Fields, hasData) {
				return text, nil
			}
		}
		if err != nil {
			return nil, fmt.Errorf("want %s, got %s", t, schema.Brief(text))
		}
	}
	if t.Min != nil || t.Max != nil {
		t = &schema.Type{Kind: t.Kind, Bits: t.Bits} // Drop the range, so that Coerce does not check it.
	}
	return t.Coerce(v)
}

// parseInteger returns an int64, or a uint64 if the number is too large for an int64.
func parseInteger(text string) (any, error) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, nil
	}
	if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		return n, nil
	}
	return nil, fmt.Errorf("%s is not a 64-bit integer", schema.Brief(text))
}

func parseSpecialFloat(text string) (any, error) {
	switch text {
	case "NaN":
		return math.NaN(), nil
	case "Infinity":
		return math.Inf(1), nil
	case "-Infinity":
		return math.Inf(-1), nil
	}
	return nil, fmt.Errorf("%s is not NaN, Infinity or -Infinity", schema.Brief(text))
}

// resolveEntity returns the entity that r refers to, or r itself if the decoder has no IDs.
func (d *Decoder) resolveEntity(r schema.Ref) (any, error) {
	if d.IDs == nil {
		return r, nil
	}
	return ParseID(d.IDs, r.ID)
}

// ParseID is like [backend.IDs.Parse], but reports failure as an error.
func ParseID(ids backend.IDs, text string) (schema.Entity, error) {
	e, ok := ids.Parse(text)
	if !ok {
		return 0, fmt.Errorf("%s is not an entity id", schema.Brief(text))
	}
	return e, nil
}

// Each reads an array. It calls item once for each element, and item must read that element.
func (d *Decoder) Each(item func() error) error { return d.readContainer('[', ']', "an array", item) }

// Members reads an object. It calls member with each name, and member must read the value.
func (d *Decoder) Members(member func(name string) error) error {
	return d.readContainer('{', '}', "an object", func() error {
		name, err := d.ReadToken()
		if err != nil {
			return err
		}
		return member(name.String())
	})
}

func (d *Decoder) readContainer(opening, closing jsontext.Kind, what string, readChild func() error) error {
	offset := d.InputOffset()
	token, err := d.ReadToken()
	if err != nil {
		return err
	}
	if token.Kind() != opening {
		return At(offset, errors.New("want "+what))
	}
	for d.PeekKind() != closing {
		offset := d.InputOffset()
		if err := readChild(); err != nil {
			return At(offset, err)
		}
	}
	_, err = d.ReadToken()
	return err
}

func (d *Decoder) readList(elem *schema.Type) ([]any, error) {
	items := []any{}
	err := d.Each(func() error {
		item, err := d.Read(elem)
		if err != nil {
			return schema.At(value.Step(int64(len(items))), err)
		}
		items = append(items, item)
		return nil
	})
	return items, err
}

func (d *Decoder) readStruct(t *schema.Type) (any, error) {
	o := &schema.Object{Keys: make([]any, len(t.Fields)), Values: make([]any, len(t.Fields))}
	err := d.Members(func(name string) error {
		i, err := t.Field(name)
		if err != nil {
			return err
		}
		if o.Keys[i] != nil {
			return fmt.Errorf("%s is given twice", names.Quote(t.Fields[i].Name))
		}
		o.Keys[i] = t.Fields[i].Name
		if o.Values[i], err = d.Read(t.Fields[i].Type); err != nil {
			return schema.At(names.Member(name), err)
		}
		return nil
	})
	for i, f := range t.Fields {
		if o.Keys[i] == nil {
			o.Keys[i] = f.Name
			o.Values[i] = f.Initial()
		}
	}
	return o, err
}

// readVariant reads an enum value that carries data, written as {"variant": data}.
func (d *Decoder) readVariant(t *schema.Type) (any, error) {
	o := &schema.Object{}
	err := d.Members(func(name string) error {
		i, err := t.Field(name)
		if err != nil {
			return err
		}
		if !hasData(t.Fields[i]) {
			return fmt.Errorf("%s carries no data", names.Quote(name))
		}
		data, err := d.Read(t.Fields[i].Type)
		o = o.With(name, data)
		return schema.At(names.Member(name), err)
	})
	if err == nil && len(o.Keys) != 1 {
		err = errors.New("an enum value with data has exactly one key")
	}
	return o, err
}

// readMap reads a map, written either as an object or as an array of [key, value] pairs.
func (d *Decoder) readMap(t *schema.Type) (any, error) {
	if d.PeekKind() == '[' {
		o, err := d.readPairs(t.Key, t.Elem)
		return o.Sorted(), err
	}
	o := &schema.Object{}
	err := d.Members(func(name string) error {
		key, err := d.convertScalar(t.Key, name)
		if err != nil {
			return err
		}
		member, err := d.Read(t.Elem)
		o.Keys = append(o.Keys, key)
		o.Values = append(o.Values, member)
		return schema.At(names.Member(name), err)
	})
	if err != nil {
		return nil, err
	}
	return o.Sorted(), checkDistinctKeys(o)
}

func (d *Decoder) readPairs(keyType, valueType *schema.Type) (*schema.Object, error) {
	o := &schema.Object{}
	err := d.Each(func() error {
		var pair []any
		err := d.Each(func() error {
			t := valueType
			if len(pair) == 0 {
				t = keyType
			}
			v, err := d.Read(t)
			pair = append(pair, v)
			return err
		})
		if err != nil {
			return err
		}
		if len(pair) != 2 {
			return errors.New("want a [key, value] pair")
		}
		o.Keys = append(o.Keys, pair[0])
		o.Values = append(o.Values, pair[1])
		return nil
	})
	if err != nil {
		return o, err
	}
	return o, checkDistinctKeys(o)
}

func checkDistinctKeys(o *schema.Object) error {
	keys := o.Sorted().Keys
	for i := 1; i < len(keys); i++ {
		if schema.Compare(keys[i-1], keys[i]) == 0 {
			return fmt.Errorf("the key %s is given twice", schema.Brief(keys[i]))
		}
	}
	return nil
}

// readAny reads a value that has no type. A number is a float if it has a point or an exponent.
func (d *Decoder) readAny() (any, error) {
	switch d.PeekKind() {
	case '[':
		return d.readList(nil)
	case '{':
		return d.readTagged()
	}
	token, err := d.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case 't', 'f':
		return token.Bool(), nil
	case '"':
		return token.String(), nil
	case '0':
		text := token.String()
		if !strings.ContainsAny(text, ".eE") {
			return parseInteger(text)
		}
		f, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return nil, fmt.Errorf("%s overflows float", text)
		}
		return f, nil
	}
	return nil, nil
}
