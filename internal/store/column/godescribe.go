package column

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

const (
	describedBytes = 240
	describedDepth = 4
	// sortedKeys is the largest map that is worth sorting to show a few entries.
	sortedKeys = 10_000
	// stringPatience is how long a game's String method may take.
	stringPatience = 100 * time.Millisecond
)

// Describe returns o with a short text of what it holds now, however that is
// linked. It follows the game's pointers, so the world must be locked.
func Describe(o schema.Opaque) schema.Opaque {
	if _, exact := o.Value.(time.Time); o.Value == nil || exact {
		return schema.Opaque{Text: o.Text}
	}
	var d describer
	d.value(reflect.ValueOf(o.Value), 0)
	if d.Len() > describedBytes {
		return schema.Opaque{Text: strings.ToValidUTF8(d.String()[:describedBytes], "") + "…"}
	}
	return schema.Opaque{Text: d.String()}
}

type describer struct{ strings.Builder }

func (d *describer) put(parts ...string) {
	for _, part := range parts {
		d.WriteString(part)
	}
}

func (d *describer) value(v reflect.Value, depth int) {
	if text, ok := stringOf(v); ok {
		d.put(text)
		return
	}
	switch k := v.Kind(); {
	case !v.IsValid(), k >= reflect.Chan && k <= reflect.Slice && v.IsNil():
		d.put("nil")
	case k == reflect.String:
		d.put(strconv.Quote(v.String()[:min(v.Len(), describedBytes)]))
	case k == reflect.Bool:
		d.put(strconv.FormatBool(v.Bool()))
	case v.CanInt() || v.CanUint():
		d.put(schema.Format(integerFromGo(v)))
	case v.CanFloat():
		d.put(strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits()))
	case v.CanComplex():
		d.put(strconv.FormatComplex(v.Complex(), 'g', -1, v.Type().Bits()))
	case k == reflect.Interface:
		d.value(v.Elem(), depth)
	case depth >= describedDepth || d.Len() > describedBytes:
		d.put("…")
	case k == reflect.Pointer && !guarded(v.Type().Elem()):
		d.put("&")
		d.value(v.Elem(), depth+1)
	case k == reflect.Struct && !guarded(v.Type()):
		d.list(v.Type().Name()+"{", v.NumField(), "}", func(i int) {
			d.put(v.Type().Field(i).Name, ": ")
			d.value(v.Field(i), depth+1)
		})
	case k == reflect.Slice, k == reflect.Array:
		d.list("[", v.Len(), "]", func(i int) { d.value(v.Index(i), depth+1) })
	case k == reflect.Map && v.Len() <= describedBytes:
		d.entries(v, depth)
	case k == reflect.Map:
		d.put("{", strconv.Itoa(v.Len()), " entries}")
	default:
		d.put(v.Type().String())
	}
}

func (d *describer) list(open string, n int, shut string, item func(int)) {
	d.put(open)
	for i := 0; i < n && d.Len() <= describedBytes; i++ {
		if i > 0 {
			d.put(", ")
		}
		item(i)
	}
	d.put(shut)
}

func (d *describer) entries(v reflect.Value, depth int) {
	type entry struct {
		key   string
		value reflect.Value
	}
	var all []entry
	for it := v.MapRange(); it.Next(); {
		var key describer
		key.value(it.Key(), describedDepth-1)
		all = append(all, entry{key.String(), it.Value()})
	}
	slices.SortFunc(all, func(a, b entry) int { return strings.Compare(a.key, b.key) })
	d.list("{", len(all), "}", func(i int) {
		d.put(all[i].key, ": ")
		d.value(all[i].value, depth+1)
	})
}

// guarded reports whether other goroutines may be writing to a t: it has a lock,
// or hides all that it holds and holds pointers, as a library's texture or file does.
// Walking a map meanwhile would kill the game.
func guarded(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	exported, linked := false, false
	for f := range t.Fields() {
		held := f.Type
		if held.Kind() == reflect.Pointer {
			held = held.Elem()
		}
		if strings.HasPrefix(held.PkgPath(), "sync") {
			return true
		}
		exported = exported || f.IsExported()
		linked = linked || (!isFlat(f.Type) && f.Type.Kind() != reflect.String)
	}
	return !exported && linked
}

// stuck has the types whose String method did not return.
var stuck sync.Map

// stringOf calls v's String method, if v has no pointers and so can hold no lock.
// A method that panics or blocks spoils only its own text.
func stringOf(v reflect.Value) (string, bool) {
	if !v.IsValid() || !v.CanInterface() || !isFlat(v.Type()) || !reflect.PointerTo(v.Type()).Implements(reflect.TypeFor[fmt.Stringer]()) {
		return "", false
	}
	if _, bad := stuck.Load(v.Type()); bad {
		return "", false
	}
	stringer, done := addressable(v).Addr().Interface().(fmt.Stringer), make(chan string, 1)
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
		return strings.ToValidUTF8(text[:min(len(text), describedBytes)], ""), true
	case <-time.After(stringPatience):
		stuck.Store(v.Type(), true)
		return "", false
	}
}

// Labels returns what the String methods in the value in slot say of it, by the path of the field.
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
		if text, ok := stringOf(v); ok {
			if labels == nil {
				labels = map[string]string{}
			}
			labels[path] = text
		}
		if t.Kind == schema.KindStruct {
			for i := range t.Fields {
				walk(path+value.Step(t.Fields[i].Name), t.Fields[i].Type, field(v, &t.Fields[i]))
			}
		}
	}
	walk("", p.Layout.Type, p.Value(slot))
	return labels
}
