package inspector

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/tui/prompt"
	"github.com/ecsctl/ecsctl/internal/tui/render"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/schema"
)

// formatValue spells a value briefly, in the colour of its kind.
func formatValue(v any) ui.Line {
	switch v := v.(type) {
	case nil:
		return ui.Muted.Text("nil")
	case float64:
		if size := math.Abs(v); size >= 1e-3 && size < 1e12 && math.Round(v*1e4)/1e4 != v {
			return ui.Orange.Text(strconv.FormatFloat(v, 'f', 4, 64)) // an editor shows every digit
		}
	case []any:
		return prompt.HighlightValue(schema.Brief(rounded(v)))
	case *schema.Object:
		values := rounded(v.Values)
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

// rounded returns more items than a brief spelling shows, with floats short enough for a whole vector to fit.
func rounded(items []any) []any {
	items = slices.Clone(items[:min(len(items), 32)])
	for i, item := range items {
		if f, ok := item.(float64); ok && math.Abs(f) >= 0.01 && math.Abs(f) < 1e12 {
			items[i] = math.Round(f*100) / 100
		}
	}
	return items
}

// formatTyped is paint for a value whose type is known.
func formatTyped(t *schema.Type, v any) ui.Line {
	if name, ok := v.(string); ok && t.Required().Kind == schema.KindEnum {
		return ui.Magenta.Text(name)
	}
	return formatValue(v)
}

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

// formatCount spells a count with commas.
func formatCount[N int | int64](n N) string {
	text := strconv.FormatInt(int64(n), 10)
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// tickText spells a tick as commands take and print it.
func tickText(tick int64) string { return strconv.FormatInt(tick, 10) }

// countNoun is [names.Count] with commas.
func countNoun(n int, noun string) string {
	_, plural, _ := strings.Cut(names.Count(n, noun), " ")
	return formatCount(n) + " " + plural
}

var namedColors = map[string]ui.Color{
	"red": ui.Red, "green": ui.Green, "yellow": ui.Yellow, "gold": ui.Yellow, "blue": ui.Blue, "cyan": ui.Cyan,
	"magenta": ui.Magenta, "purple": ui.Magenta, "pink": ui.Magenta, "orange": ui.Orange, "brown": ui.Orange,
	"gray": ui.Muted, "grey": ui.Muted,
}

// colorOf reads a game's colour: a name, "#rrggbb", 0xrrggbb, or a struct of r, g and b.
func colorOf(v any) ui.Color {
	switch v := v.(type) {
	case string:
		if n, err := strconv.ParseInt(strings.TrimPrefix(v, "#"), 16, 32); err == nil && len(v) == len("#rrggbb") {
			return colorOf(n)
		}
		return namedColors[strings.ToLower(v)]
	case int64:
		if v > 0xff {
			return ui.RGB(uint8(v>>16), uint8(v>>8), uint8(v))
		}
	case *schema.Object:
		var rgb [3]uint8
		for i := range min(len(v.Values), 3) {
			f, _ := number(v.Values[i])
			if _, fraction := v.Values[i].(float64); fraction {
				f *= 255
			}
			rgb[i] = uint8(min(max(f, 0), 255))
		}
		return ui.RGB(rgb[0], rgb[1], rgb[2])
	}
	return ui.Plain
}

// glyphOf returns the one character that an entity is drawn as, or nil.
func glyphOf(char, color any) ui.Line {
	text := as[string](char)
	if code, ok := char.(int64); ok && code > ' ' && code <= 0x10ffff {
		text = string(rune(code))
	}
	text = strings.TrimSpace(text[:min(len(text), 32)])
	if _, size := utf8.DecodeRuneInString(text); render.Line(text[:size]) != text[:size] {
		return nil // the start of its escape would pass for a glyph
	}
	line := colorOf(color).Bold(text)
	if narrow := line.Cut(0, 1); narrow.String() != " " {
		return narrow
	}
	return line.Cut(0, 2)
}
