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
	tileWidth   = 2 // in cells, which makes a tile about square
	keys        = "← → run   ↓ stop   ↑ space jump   p pause   q quit"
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
		"white":  bold, // the terminal's own, to show on a light background too
	}
)

type cell struct {
	char  rune
	color string
}

func draw(s platformer.Scene) string {
	var cells [platformer.Height][screenWidth]cell
	left := min(max(math.Round(s.Focus*tileWidth)-screenWidth/2, 0), platformer.Width*tileWidth-screenWidth)
	for _, sprite := range s.Sprites {
		glyph := []rune(sprite.Glyph)
		for i, char := range glyph[:min(len(glyph), tileWidth)] {
			x, y := math.Round(sprite.X*tileWidth)-left+float64(i), math.Round(sprite.Y)
			if x >= 0 && x < screenWidth && y >= 0 && y < float64(platformer.Height) {
				cells[int(y)][int(x)] = cell{oneCell(char), sprite.Color}
			}
		}
	}
	var lines []string
	for _, row := range cells {
		lines = append(lines, drawRow(row[:]))
	}
	state := "running"
	if s.Paused {
		state = "paused"
	}
	status := fmt.Sprintf("%-7s   boxes %d   laps %d   falls %d", state, s.Score.Boxes, s.Score.Laps, s.Score.Falls)
	return strings.Join(append(lines, bold.MaxWidth(screenWidth).Render(status), faint.Render(keys)), "\n")
}

// drawRow styles each stretch of one color once.
func drawRow(row []cell) string {
	var line strings.Builder
	var stretch []rune
	for x, c := range row {
		stretch = append(stretch, max(c.char, ' '))
		if x == len(row)-1 || row[x+1].color != c.color {
			line.WriteString(colors[c.color].Render(string(stretch)))
			stretch = stretch[:0]
		}
	}
	return line.String()
}

// oneCell keeps a character that a client has set from acting on the terminal, or shifting its row.
func oneCell(char rune) rune {
	if unicode.IsPrint(char) && lipgloss.Width(string(char)) == 1 {
		return char
	}
	return '?'
}
