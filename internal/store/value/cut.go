package value

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/schema"
)

// Where [Cut] cuts.
const (
	CutItems = 100
	CutBytes = 2000
)

// More stands for n items that were left out.
func More(n int) schema.Opaque {
	return schema.Opaque{Text: cutMark + strconv.Itoa(n) + " more"}
}

const cutMark = "… "

// Cut shortens the long lists, maps and strings in v, and leaves a mark that says how much is missing.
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

// cutAll keeps one item too many, which may be a mark already.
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

// IsCut reports whether anything in v is a mark of [Cut].
func IsCut(v any) (cut bool) {
	Map(v, func(leaf any) any {
		o, ok := leaf.(schema.Opaque)
		cut = cut || (ok && o.Value == nil && strings.Contains(o.Text, cutMark))
		return nil
	})
	return cut
}

// Missing returns the n of a mark from [More], and 0 for any other value.
func Missing(v any) int {
	o, _ := v.(schema.Opaque)
	n, _ := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(o.Text, cutMark), " more"))
	if o.Text != More(n).Text {
		return 0
	}
	return n
}
