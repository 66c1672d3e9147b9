package main

import (
	"fmt"
	"strings"
	"unicode"

	"charm.land/lipgloss/v2"

	"github.com/ecsctl/ecsctl/examples/roguelike"
)

// The map and its gauges, a status line, the messages and the key help fit 80 by 24 cells.
const (
	screenWidth  = 80
	mapWidth     = 58
	mapHeight    = 17
	messageLines = 4
	keyHelp      = "arrows hjkl yubn move or attack   . wait   p pause   q quit"
)

var (
	bold   = lipgloss.NewStyle().Bold(true)
	faint  = lipgloss.NewStyle().Faint(true)
	colors = map[string]lipgloss.Style{
		"red":     bold.Foreground(lipgloss.BrightRed),
		"green":   bold.Foreground(lipgloss.BrightGreen),
		"yellow":  bold.Foreground(lipgloss.BrightYellow),
		"blue":    bold.Foreground(lipgloss.BrightBlue),
		"magenta": bold.Foreground(lipgloss.BrightMagenta),
		"cyan":    bold.Foreground(lipgloss.BrightCyan),
		"white":   bold, // The terminal's default colour shows on a light background too.
	}
)

// draw renders the whole screen.
func draw(s roguelike.Scene, paused bool) string {
	lines := drawMap(s)
	for y, other := range s.Others[:min(len(s.Others), mapHeight)] {
		lines[y] += "  " + drawGauge(other)
	}
	lines = append(lines, bold.Render(drawStatus(s, paused)))
	lines = append(lines, drawMessages(s.Messages)...)
	lines = append(lines, faint.Render(keyHelp))
	return lipgloss.NewStyle().MaxWidth(screenWidth).Render(strings.Join(lines, "\n"))
}

// drawMessages returns exactly messageLines lines, which hold the latest messages.
func drawMessages(messages []string) []string {
	latest := messages[max(len(messages)-messageLines, 0):]
	lines := make([]string, messageLines)
	for i, message := range latest {
		lines[i] = printable(message)
	}
	return lines
}

// drawMap returns exactly mapHeight lines, each mapWidth cells wide.
func drawMap(s roguelike.Scene) []string {
	var cells [mapHeight][mapWidth]string
	for y := range mapHeight {
		var row []rune
		if y < len(s.Map) {
			row = []rune(s.Map[y])
		}
		for x := range mapWidth {
			cells[y][x] = " "
			if x < len(row) {
				cells[y][x] = oneCell(string(row[x]))
			}
		}
	}
	for _, sprite := range s.Sprites {
		x, y := sprite.X, sprite.Y
		if x >= 0 && x < mapWidth && y >= 0 && y < mapHeight {
			cells[y][x] = colors[sprite.Color].Render(oneCell(sprite.Char))
		}
	}
	lines := make([]string, mapHeight)
	for y := range lines {
		lines[y] = strings.Join(cells[y][:], "")
	}
	return lines
}

func drawStatus(s roguelike.Scene, paused bool) string {
	state := "running"
	switch {
	case paused:
		state = "paused"
	case s.YourTurn:
		state = "your turn"
	}
	player := "You are dead."
	if len(s.Players) > 0 {
		player = drawGauge(s.Players[0])
	}
	progress := fmt.Sprintf("monsters %d", s.Monsters)
	if s.Monsters == 0 {
		progress = "The dungeon is clear!"
	}
	return fmt.Sprintf("%-9s   %s   %s", state, player, progress)
}

func drawGauge(g roguelike.Gauge) string {
	return fmt.Sprintf("%.10s %d/%d", printable(g.Name), g.HP, g.Max)
}

// printable replaces each unprintable character with ?, so that the world's text cannot send
// control codes to the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return '?'
	}, text)
}

// oneCell returns the first character of text, or ? if that character is not exactly one cell wide.
func oneCell(text string) string {
	runes := []rune(printable(text))
	if len(runes) > 0 && lipgloss.Width(string(runes[0])) == 1 {
		return string(runes[0])
	}
	return "?"
}
