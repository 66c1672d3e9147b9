package column

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

const (
	maxDescriptionBytes = 240
	maxDescriptionDepth = 4
	// maxSortedKeys is the size of the largest map that is worth sorting in order to show a few
	// entries.
	maxSortedKeys = 10_000
	// stringTimeout is how long a game's String method may take.
	stringTimeout = 100 * time.Millisecond
)

// Describe returns o with its text replaced by a short description of its current Go value. It
// follows the game's pointers, even cyclic ones, so the world must be locked.
func Describe(o schema.Opaque) schema.Opaque {
	if _, exact := o.Value.(time.Time); o.Value == nil || exact {
		return schema.Opaque{Text: o.Text}
	}
	var d describer
	d.value(reflect.ValueOf(o.Value), 0)
	if d.Len() > maxDescriptionBytes {
		return schema.Opaque{Text: strings.ToValidUTF8(d.String()[:maxDescriptionBytes], "") + "…"}
	}
	return schema.Opaque{Text: d.String()}
}

// describer builds the text of a Go value, up to a limited length and depth.
type describer struct{ strings.Builder }

func (d *describer) write(parts ...string) {
	for _, part := range parts {
		d.WriteString(part)
	}
}

func (d *describer) value(v reflect.Value, depth int) {
	if text, ok := callStringer(v); ok {
		d.write(text)
		return
	}
	k := v.Kind()
	nilable := k >= reflect.Chan && k <= reflect.Slice
	switch {
	case !v.IsValid(), nilable && v.IsNil():
		d.write("nil")
	case k == reflect.String:
		d.write(strconv.Quote(v.String()[:min(v.Len(), maxDescriptionBytes)]))
	case k == reflect.Bool:
		d.write(strconv.FormatBool(v.Bool()))
	case v.CanInt() || v.CanUint():
		d.write(schema.Format(integerFromGo(v)))
	case v.CanFloat():
		d.write(strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits()))
	case v.CanComplex():
		d.write(strconv.FormatComplex(v.Complex(), 'g', -1, v.Type().Bits()))
	case k == reflect.Interface:
		d.value(v.Elem(), depth)
	case depth >= maxDescriptionDepth || d.Len() > maxDescriptionBytes:
		d.write("…")
	case k == reflect.Pointer && !mayBeConcurrent(v.Type().Elem()):
		d.write("&")
		d.value(v.Elem(), depth+1)
	case k == reflect.Struct && !mayBeConcurrent(v.Type()):
		d.list(v.Type().Name()+"{", v.NumField(), "}", func(i int) {
			d.write(v.Type().Field(i).Name, ": ")
			d.value(v.Field(i), depth+1)
		})
	case k == reflect.Slice, k == reflect.Array:
		d.list("[", v.Len(), "]", func(i int) { d.value(v.Index(i), depth+1) })
	case k == reflect.Map:
		// An opaque map may be another goroutine's, and iterating over it during a write is fatal.
		d.write("{", names.Count(v.Len(), "map item"), "}")
	default:
		d.write(v.Type().String())
	}
}

func (d *describer) list(opening string, n int, closing string, item func(int)) {
	d.write(opening)
	for i := 0; i < n && d.Len() <= maxDescriptionBytes; i++ {
		if i > 0 {
			d.write(", ")
		}
		item(i)
	}
	d.write(closing)
}

// mayBeConcurrent reports whether other goroutines may be writing to a value of type t. That is
// assumed if t contains a lock, or if it has pointers and no exported fields, like a library's
// texture or file. Iterating over a map during such a write would crash the game.
func mayBeConcurrent(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	var exported, hasPointers bool
	for f := range t.Fields() {
		held := f.Type
		if held.Kind() == reflect.Pointer {
			held = held.Elem()
		}
		if strings.HasPrefix(held.PkgPath(), "sync") {
			return true
		}
		exported = exported || f.IsExported()
		hasPointers = hasPointers || (!isPointerFree(f.Type) && f.Type.Kind() != reflect.String)
	}
	return !exported && hasPointers
}

// blockedStringers is the set of types whose String method has timed out.
var blockedStringers sync.Map

// callStringer calls v's String method, if v has no pointers and therefore cannot reach a lock. A
// method that panics or blocks affects only the text of that value.
func callStringer(v reflect.Value) (string, bool) {
	if !v.IsValid() || !v.CanInterface() || !isPointerFree(v.Type()) {
		return "", false
	}
	if !reflect.PointerTo(v.Type()).Implements(reflect.TypeFor[fmt.Stringer]()) {
		return "", false
	}
	if _, bad := blockedStringers.Load(v.Type()); bad {
		return "", false
	}

	stringer := addressableCopy(v).Addr().Interface().(fmt.Stringer)
	done := make(chan string, 1)
	go func() {
		text := "(its String method panicked)"
		defer func() {
			_ = recover()
			done <- text
		}()
		text = stringer.String()
	}()
	select {
	case text := <-done:
		return strings.ToValidUTF8(text[:min(len(text), maxDescriptionBytes)], ""), true
	case <-time.After(stringTimeout):
		blockedStringers.Store(v.Type(), true)
		return "", false
	}
}

// Labels calls the String methods of the Go value in slot and of its fields. It returns the results
// by field path.
func (p *Page) Labels(slot int) map[string]string {
	if !p.Has(slot) || p.Layout.Go == nil {
		return nil
	}
	var labels map[string]string
	var walk func(path string, t *schema.Type, v reflect.Value)
	walk = func(path string, t *schema.Type, v reflect.Value) {
		if t.Kind == schema.KindOpaque || t.Kind == schema.KindEntity || t.Kind == schema.KindEnum {
			return
		}
		if text, ok := callStringer(v); ok {
			if labels == nil {
				labels = map[string]string{}
			}
			labels[path] = text
		}
		if t.Kind == schema.KindStruct {
			for i := range t.Fields {
				walk(path+value.Step(t.Fields[i].Name), t.Fields[i].Type, settableField(v, &t.Fields[i]))
			}
		}
	}
	walk("", p.Layout.Type, p.Value(slot))
	return labels
}
