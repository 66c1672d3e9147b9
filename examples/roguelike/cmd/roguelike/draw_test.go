package main

import (
	"math"
	"slices"
	"strings"
	"testing"

	"charm.land/lipgloss/v2"

	"github.com/ecsctl/ecsctl/examples/roguelike"
)

func TestOneCell(t *testing.T) {
	for text, want := range map[string]string{
		"o": "o", "orc": "o", "é": "é", "": "?", "龍": "?", "🐉": "?", "\n": "?", "\x1b[2J": "?", "\u0301": "?",
	} {
		if got := oneCell(text); got != want {
			t.Errorf("oneCell(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestAnySceneFitsTheScreen(t *testing.T) {
	junk := strings.Repeat("龍\x1b[2J\a\n\xff", 50)
	gauges := slices.Repeat([]roguelike.Gauge{{Name: junk, HP: math.MinInt, Max: math.MaxInt}}, 50)
	for _, scene := range []roguelike.Scene{{}, {
		Map:      slices.Repeat([]string{junk, ""}, 50),
		Sprites:  []roguelike.Sprite{{X: -1}, {Y: math.MaxInt}, {X: 1, Y: 1, Char: junk, Color: junk}},
		Players:  gauges,
		Others:   gauges,
		Messages: slices.Repeat([]string{junk}, 50),
	}} {
		got := draw(scene, true)
		if width, height := lipgloss.Size(got); width > 80 || height > 24 {
			t.Errorf("the screen is %d by %d", width, height)
		}
		if strings.Contains(got, "\x1b[2J") || strings.Contains(got, "\a") || !strings.Contains(got, "paused") {
			t.Errorf("the screen is %q", got)
		}
	}
}
