package inspector

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/tui/prompt"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/schema"
)

// formatValue formats a value briefly, in the colour of its kind. It rounds floats; the editor
// of a field shows every digit.
func formatValue(v any) ui.Line {
	switch v := v.(type) {
	case nil:
		return ui.Muted.Text("nil")
	case float64:
		if size := math.Abs(v); size >= 1e-3 && size < 1e12 && math.Round(v*1e4)/1e4 != v {
			return ui.Orange.Text(strconv.FormatFloat(v, 'f', 4, 64))
		}
	case []any:
		return prompt.HighlightValue(schema.Brief(roundedPrefix(v)))
	case *schema.Object:
		values := roundedPrefix(v.Values)
		return prompt.HighlightValue(schema.Brief(&schema.Object{Keys: v.Keys[:len(values)], Values: values}))
	case schema.Ref:
		if v.Dead {
			return ui.Red.Text(v.String())
		}
	case schema.Opaque:
		return ui.Muted.Text(schema.Brief(v))
	}
	return prompt.HighlightValue(schema.Brief(v))
}

// roundedPrefix returns the first items of a list, with floats rounded to two decimals so that a whole
// vector fits on a line.
func roundedPrefix(items []any) []any {
	const maxItems = 32 // more than schema.Brief shows
	items = slices.Clone(items[:min(len(items), maxItems)])
	for i, item := range items {
		if f, ok := item.(float64); ok && math.Abs(f) >= 0.01 && math.Abs(f) < 1e12 {
			items[i] = math.Round(f*100) / 100
		}
	}
	return items
}

// formatTyped is like formatValue, but uses the type to tell an enum from a string.
func formatTyped(t *schema.Type, v any) ui.Line {
	if name, ok := v.(string); ok && t.Required().Kind == schema.KindEnum {
		return ui.Magenta.Text(name)
	}
	return formatValue(v)
}

// number converts a value to a float64, and reports whether the value is a finite number.
func number(v any) (f float64, ok bool) {
	switch v := v.(type) {
	case int64:
		return float64(v), true
	case uint64:
		return float64(v), true
	case float64:
		return v, !math.IsNaN(v) && !math.IsInf(v, 0)
	}
	return 0, false
}

func isNumeric(t *schema.Type) bool {
	kind := t.Required().Kind
	return kind == schema.KindInt || kind == schema.KindUint || kind == schema.KindFloat
}

// formatCount formats a count with thousands separators.
func formatCount[N int | int64](n N) string {
	text := strconv.FormatInt(int64(n), 10)
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// tickText formats a tick without separators, as commands accept and print it.
func tickText(tick int64) string { return strconv.FormatInt(tick, 10) }

// countNoun is like [names.Count], but with thousands separators.
func countNoun(n int, noun string) string {
	_, plural, _ := strings.Cut(names.Count(n, noun), " ")
	return formatCount(n) + " " + plural
}
