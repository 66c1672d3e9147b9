package ui

import (
	"image/color"
	"math"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
)

// minContrast is the least contrast ratio that WCAG 2 allows for normal text.
const minContrast = 4.5

// legibleOn returns a text colour, made lighter or darker until it can be read on a background.
func (t *Theme) legibleOn(text, background color.Color) color.Color {
	const (
		step     = 0.05
		maxSteps = 20
	)
	adjust := lipgloss.Lighten
	if t.light {
		adjust = lipgloss.Darken
	}
	adjusted := text
	for i := 1; i <= maxSteps && contrast(t.displayed(adjusted), t.displayed(background)) < minContrast; i++ {
		adjusted = adjust(text, step*float64(i))
	}
	return adjusted
}

// displayed returns the colour that the terminal shows in place of c.
func (t *Theme) displayed(c color.Color) color.Color {
	if t.profile == colorprofile.ANSI256 {
		return t.profile.Convert(c)
	}
	return c
}

// contrast returns the contrast ratio of two colours, from 1 to 21, as WCAG 2 defines it.
func contrast(a, b color.Color) float64 {
	const flare = 0.05
	x, y := luminance(a)+flare, luminance(b)+flare
	return max(x, y) / min(x, y)
}

// luminance returns the relative luminance of an sRGB colour, from 0 to 1.
func luminance(c color.Color) float64 {
	linear := func(channel uint32) float64 {
		level := float64(channel) / 0xffff
		if level <= 0.04045 {
			return level / 12.92
		}
		return math.Pow((level+0.055)/1.055, 2.4)
	}
	r, g, b, _ := c.RGBA()
	return 0.2126*linear(r) + 0.7152*linear(g) + 0.0722*linear(b)
}
