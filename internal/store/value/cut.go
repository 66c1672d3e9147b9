package value

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/schema"
)

// The limits beyond which [Cut] truncates.
const (
	CutItems = 100  // for lists and maps
	CutBytes = 2000 // for strings
)

// More returns the marker that stands for n omitted items.
func More(n int) schema.Opaque {
	return schema.Opaque{Text: cutMark + strconv.Itoa(n) + " more"}
}

const cutMark = "… "

// Cut truncates the long lists, maps and strings in v, and leaves markers that say how much is
// missing.
func Cut(v any) any {
	switch v := v.(type) {
	case string:
		if len(v) > CutBytes {
			end := CutBytes
			for end > CutBytes-utf8.UTFMax && !utf8.RuneStart(v[end]) {
				end--
			}
			return schema.Opaque{Text: v[:end] + cutMark + names.Count(len(v)-end, "more byte")}
		}
	case []any:
		return cutAll(v)
	case *schema.Object:
		return &schema.Object{Keys: cutAll(v.Keys), Values: cutAll(v.Values)}
	}
	return v
}

// cutAll truncates a list and each of its items. It keeps one item beyond CutItems, because that
// item may already be a marker.
func cutAll(items []any) []any {
	out := slices.Clone(items[:min(len(items), CutItems+1)])
	for i, item := range out {
		out[i] = Cut(item)
	}
	if len(items) > len(out) {
		out[CutItems] = More(len(items) - CutItems)
	}
	return out
}

// IsCut reports whether v contains a marker left by [Cut].
func IsCut(v any) (cut bool) {
	Map(v, func(leaf any) any {
		o, ok := leaf.(schema.Opaque)
		if ok && o.Value == nil && strings.Contains(o.Text, cutMark) {
			cut = true
		}
		return nil
	})
	return cut
}

// Missing returns the number of items that a marker from [More] stands for, or 0 for any other
// value.
func Missing(v any) int {
	o, _ := v.(schema.Opaque)
	n, _ := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(o.Text, cutMark), " more"))
	if o.Text != More(n).Text {
		return 0
	}
	return n
}
