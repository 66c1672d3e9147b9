package ui

import (
	"image/color"
	"math"
	"testing"

	"github.com/charmbracelet/colorprofile"
)

func TestContrastMatchesPublishedRatios(t *testing.T) {
	for gray, want := range map[uint8]float64{0x00: 21, 0x76: 4.54, 0xff: 1} {
		if got := contrast(color.Gray{Y: gray}, color.White); math.Abs(got-want) > 0.01 {
			t.Errorf("gray %#x on white has a contrast of %.2f, want %v", gray, got, want)
		}
	}
}

func TestHighlightedTextIsLegible(t *testing.T) {
	texts := []Color{Muted, Faint, Blue, Cyan, Green, Yellow, Orange, Red, Magenta, RGB(45, 66, 115), RGB(207, 224, 252)}
	for _, profile := range []colorprofile.Profile{colorprofile.TrueColor, colorprofile.ANSI256} {
		for _, light := range []bool{false, true} {
			theme := Theme{light: light, profile: profile}
			for _, background := range []Color{Selected, SelectedUnfocused, Matched, Banner} {
				for _, text := range texts {
					style := theme.Style(Style{Fg: text, Bg: background})
					ratio := contrast(profile.Convert(style.GetForeground()), profile.Convert(style.GetBackground()))
					if ratio < 4.5 {
						t.Errorf("%v, light %v: colour %d on %d has a contrast of %.1f", profile, light, text, background, ratio)
					}
				}
			}
		}
	}
}
