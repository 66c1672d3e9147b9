package main

import (
	"math"
	"strings"
	"testing"

	"charm.land/lipgloss/v2"

	"github.com/ecsctl/ecsctl/examples/platformer"
)

func TestAnySceneFitsTheScreen(t *testing.T) {
	junk := strings.Repeat("\a龍\x1b[2J\n\xff", 50)
	sprites := []platformer.Sprite{
		{X: math.NaN(), Glyph: junk},
		{Y: math.Inf(1), Glyph: junk},
		{X: -1, Glyph: junk},
		{X: 39.5, Y: 1, Glyph: junk, Color: junk},
		{Glyph: junk},
	}
	score := platformer.Score{Boxes: math.MinInt, Laps: math.MinInt, Falls: math.MinInt}
	for _, focus := range []float64{0, -1e300, 1e300, math.NaN()} {
		got := draw(platformer.Scene{Sprites: sprites, Focus: focus, Score: score, Paused: true})
		if width, height := lipgloss.Size(got); width > 80 || height > 24 {
			t.Errorf("the screen is %d by %d", width, height)
		}
		if strings.ContainsAny(got, "\a龍") || !strings.Contains(got, "paused") {
			t.Errorf("the screen is %q", got)
		}
	}
}

func TestTheViewFollowsThePlayer(t *testing.T) {
	for _, x := range []float64{0, 30, platformer.Width - 1} {
		player := platformer.Sprite{X: x, Y: 3, Glyph: "@@"}
		got := draw(platformer.Scene{Sprites: []platformer.Sprite{player}, Focus: x})
		if !strings.Contains(got, "@@") {
			t.Errorf("at %v the screen is\n%s", x, got)
		}
	}
}
