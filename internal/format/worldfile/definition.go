package worldfile

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Definition is the JSON form of a component or resource.
type Definition struct {
	Name    string         `json:"name"`
	Type    *codec.Type    `json:"type"`
	Default codec.Value    `json:"default,omitzero"`
	Value   jsontext.Value `json:"value,omitzero"` // set only for a resource
}

// ExportDefinition returns the JSON form of c, without a value.
func ExportDefinition(ids backend.IDs, c *schema.Component) Definition {
	return Definition{Name: c.Name, Type: codec.ExportType(ids, c.Type), Default: codec.Export(ids, c.Default)}
}

// Import is the inverse of [ExportDefinition].
func (d Definition) Import(ids backend.IDs, resource bool) (*schema.Component, error) {
	f, err := codec.Field{Name: d.Name, Type: d.Type, Default: d.Default}.Import(ids)
	if err != nil {
		return nil, err
	}
	c := &schema.Component{Name: d.Name, Type: f.Type, Default: f.Default, Resource: resource}
	return c, c.Check()
}

// deferredValue keeps the text and offset of a value that cannot be decoded until its type is known.
type deferredValue struct {
	raw   jsontext.Value
	start int64
}

func (v *deferredValue) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	raw, err := d.ReadValue()
	v.raw = raw.Clone()
	v.start = d.InputOffset() - int64(len(raw))
	return err
}

// readDefinitions reads the "components" section or, if resource is set, the "resources" section.
func (r *reader) readDefinitions(d *codec.Decoder, resource bool) error {
	return d.Each(func() error { return r.readDefinition(d, resource) })
}

func (r *reader) readDefinition(d *codec.Decoder, resource bool) error {
	var def struct {
		Definition
		Value deferredValue `json:"value"`
	}
	if err := unmarshal(d, &def); err != nil {
		return err
	}
	c, err := def.Import(d.IDs, resource)
	if err != nil {
		return err
	}
	if _, duplicate := r.defined[c.Name]; duplicate {
		return fmt.Errorf("%s is defined twice", names.Quote(c.Name))
	}

	defined, err := r.define(c)
	if err != nil {
		return err
	}
	r.defined[c.Name] = defined

	switch {
	case def.Value.raw == nil:
		return nil
	case !resource:
		return errors.New("only a resource has a value")
	}
	return r.readResourceValue(defined, def.Value)
}

func (r *reader) readResourceValue(c fileComponent, text deferredValue) error {
	v, err := r.newDecoder(text.raw).Read(c.Type)
	if err != nil {
		if valueErr, ok := errors.AsType[*codec.Error](err); ok {
			valueErr.Offset += text.start
		}
		return schema.At(names.Quote(c.Name), err)
	}
	return r.store(c, 0, v)
}

// define finds or creates the table for c. A table that the game registered with a Go type stays,
// and the file's values are converted to that type. Any other table of the same name is replaced.
func (r *reader) define(c *schema.Component) (fileComponent, error) {
	existing := r.tx.Table(c.Name)
	if existing != nil && existing.Go != nil {
		convert, err := r.tx.ConversionTo(c, existing.Layout)
		return fileComponent{Component: c, table: existing, convert: convert}, err
	}
	if existing != nil {
		if err := r.tx.Drop(existing); err != nil {
			return fileComponent{}, err
		}
	}
	err := r.tx.Define(column.NewLayout(c))
	return fileComponent{Component: c, table: r.tx.Table(c.Name)}, err
}
