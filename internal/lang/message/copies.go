package message

import "context"

// Copies receives the worlds that the save commands of one request copy. A server puts it in the
// request's context, so that it can encode each world straight into its reply. The request's
// snapshots then have no text.
type Copies struct {
	// Encoders has an encoder for each [Snapshot] among the results, in order.
	Encoders []Encoder
	// Release, if not nil, lets another client copy the world.
	Release func()
}

type copiesKey struct{}

// WithCopies returns a context that carries c.
func WithCopies(ctx context.Context, c *Copies) context.Context {
	return context.WithValue(ctx, copiesKey{}, c)
}

// CopiesFrom returns the Copies that ctx carries, or nil.
func CopiesFrom(ctx context.Context) *Copies {
	c, _ := ctx.Value(copiesKey{}).(*Copies)
	return c
}

// Close must be called once the copies are no longer needed.
func (c *Copies) Close() {
	if c.Release != nil {
		c.Release()
	}
}
