package main

import (
	"fmt"
	"math"
	"strings"
	"unicode"

	"charm.land/lipgloss/v2"

	"github.com/ecsctl/ecsctl/examples/platformer"
)

const (
	screenWidth = 80
	// tileWidth is the width of a tile in terminal cells. Two cells make a tile about square.
	tileWidth = 2
	keyHelp   = "← → run   ↓ stop   ↑ space jump   p pause   q quit"
)

var (
	bold   = lipgloss.NewStyle().Bold(true)
	faint  = lipgloss.NewStyle().Faint(true)
	colors = map[string]lipgloss.Style{
		"red":    bold.Foreground(lipgloss.BrightRed),
		"green":  lipgloss.NewStyle().Foreground(lipgloss.Green),
		"yellow": bold.Foreground(lipgloss.BrightYellow),
		"blue":   bold.Foreground(lipgloss.BrightBlue),
		"cyan":   bold.Foreground(lipgloss.BrightCyan),
		"white":  bold, // The terminal's default colour shows on a light background too.
	}
)

// A cell is one character of the screen. The zero cell is blank.
type cell struct {
	char  rune
	color string
}

// draw renders the whole screen.
func draw(s platformer.Scene) string {
	var lines []string
	for _, row := range placeSprites(s) {
		lines = append(lines, drawRow(row[:]))
	}
	lines = append(lines, drawStatus(s), faint.Render(keyHelp))
	return strings.Join(lines, "\n")
}

// placeSprites returns the cells of the part of the level that is in view.
func placeSprites(s platformer.Scene) (cells [platformer.Height][screenWidth]cell) {
	left := scrollOffset(s.Focus)
	for _, sprite := range s.Sprites {
		glyph := []rune(sprite.Glyph)
		for i, char := range glyph[:min(len(glyph), tileWidth)] {
			x := math.Round(sprite.X*tileWidth) - left + float64(i)
			y := math.Round(sprite.Y)
			if x >= 0 && x < screenWidth && y >= 0 && y < float64(platformer.Height) {
				cells[int(y)][int(x)] = cell{char: oneCell(char), color: sprite.Color}
			}
		}
	}
	return cells
}

// scrollOffset returns how many cells of the level lie to the left of the screen. The view is
// centred on focus, except near the ends of the level.
func scrollOffset(focus float64) float64 {
	const maxOffset = platformer.Width*tileWidth - screenWidth
	centred := math.Round(focus*tileWidth) - screenWidth/2
	return min(max(centred, 0), maxOffset)
}

func drawStatus(s platformer.Scene) string {
	state := "running"
	if s.Paused {
		state = "paused"
	}
	status := fmt.Sprintf("%-7s   boxes %d   laps %d   falls %d", state, s.Score.Boxes, s.Score.Laps, s.Score.Falls)
	return bold.MaxWidth(screenWidth).Render(status)
}

// drawRow styles each run of cells that share a colour as one string.
func drawRow(row []cell) string {
	var line strings.Builder
	var span []rune
	for x, c := range row {
		span = append(span, max(c.char, ' '))
		if x == len(row)-1 || row[x+1].color != c.color {
			line.WriteString(colors[c.color].Render(string(span)))
			span = span[:0]
		}
	}
	return line.String()
}

// oneCell returns char if it is printable and one cell wide, and ? otherwise. A glyph that a client
// has set therefore cannot send control codes to the terminal, or shift the rest of its row.
func oneCell(char rune) rune {
	if unicode.IsPrint(char) && lipgloss.Width(string(char)) == 1 {
		return char
	}
	return '?'
}
