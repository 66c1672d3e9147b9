package inspector

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/tui/escape"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/schema"
)

// glyphOf returns the character that an entity is drawn as, or nil if it has none. char is a string
// or a code point, and color is anything that colorOf accepts.
func glyphOf(char, color any) ui.Line {
	text := as[string](char)
	if code, ok := char.(int64); ok && code > ' ' && code <= utf8.MaxRune {
		text = string(rune(code))
	}
	const maxGlyphBytes = 32
	text = strings.TrimSpace(text[:min(len(text), maxGlyphBytes)])

	// A control code is shown escaped, and the backslash of the escape would look like a glyph.
	_, size := utf8.DecodeRuneInString(text)
	if first := text[:size]; escape.Line(first) != first {
		return nil
	}

	// Cutting a wide character in half leaves a space.
	line := colorOf(color).Bold(text)
	if narrow := line.Cut(0, 1); narrow.String() != " " {
		return narrow
	}
	return line.Cut(0, 2)
}

var namedColors = map[string]ui.Color{
	"red":     ui.Red,
	"green":   ui.Green,
	"yellow":  ui.Yellow,
	"gold":    ui.Yellow,
	"blue":    ui.Blue,
	"cyan":    ui.Cyan,
	"magenta": ui.Magenta,
	"purple":  ui.Magenta,
	"pink":    ui.Magenta,
	"orange":  ui.Orange,
	"brown":   ui.Orange,
	"gray":    ui.Muted,
	"grey":    ui.Muted,
}

// colorOf converts a game's colour: a name, "#rrggbb", 0xrrggbb, or a struct of r, g and b.
func colorOf(v any) ui.Color {
	switch v := v.(type) {
	case string:
		packed, err := strconv.ParseInt(strings.TrimPrefix(v, "#"), 16, 32)
		if err == nil && len(v) == len("#rrggbb") {
			return colorOf(packed)
		}
		return namedColors[strings.ToLower(v)]
	case int64:
		if v > 0xff { // a smaller number is probably an index into a palette
			return ui.RGB(uint8(v>>16), uint8(v>>8), uint8(v))
		}
	case *schema.Object:
		var rgb [3]uint8
		for i := range min(len(v.Values), len(rgb)) {
			rgb[i] = colorChannel(v.Values[i])
		}
		return ui.RGB(rgb[0], rgb[1], rgb[2])
	}
	return ui.Plain
}

// colorChannel converts an integer from 0 to 255, or a float from 0 to 1.
func colorChannel(v any) uint8 {
	level, _ := number(v)
	if _, isFloat := v.(float64); isFloat {
		level *= 255
	}
	return uint8(min(max(level, 0), 255))
}
