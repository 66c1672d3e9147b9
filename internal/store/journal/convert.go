package journal

import (
	"errors"
	"fmt"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// ConversionTo returns the conversion from a stored component to a game's Go type. The conversion
// fails for any value that would lose data.
func (tx *Tx) ConversionTo(stored *schema.Component, to *column.Layout) (Conversion, error) {
	if stored.Resource != to.Resource {
		return nil, fmt.Errorf("%s is a component on one side and a resource on the other", names.Quote(to.Name))
	}
	target := schema.Field{Type: to.Type, Default: to.Default}
	same := stored.Type.String() == to.Type.String()
	return func(e schema.Entity, v any) (any, error) {
		var loss error
		if !same {
			v, loss = target.Migrate(stored.Type, v)
		}
		if loss == nil && !to.CanStore(v) {
			loss = errors.New("an enum has a value that the type does not list")
		}
		if loss == nil {
			return v, nil
		}
		where := names.Quote(to.Name)
		if e != 0 {
			where = tx.Label(e) + " " + where
		}
		return nil, fmt.Errorf("the Go type %s cannot hold the stored data: %w", to.Go, schema.At(where, loss))
	}, nil
}
