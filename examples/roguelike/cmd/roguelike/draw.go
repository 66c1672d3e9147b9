package main

import (
	"fmt"
	"strings"
	"unicode"

	"charm.land/lipgloss/v2"

	"github.com/ecsctl/ecsctl/examples/roguelike"
)

// The map and its gauges, a status line, the messages and the keys fit 80 by 24.
const (
	screenWidth  = 80
	mapWidth     = 58
	mapHeight    = 17
	messageLines = 4
	keys         = "arrows hjkl yubn move or attack   . wait   p pause   q quit"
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
		"white":   bold, // the terminal's own, to show on a light background too
	}
)

func draw(s roguelike.Scene, paused bool) string {
	lines := drawMap(s)
	for y, other := range s.Others[:min(len(s.Others), mapHeight)] {
		lines[y] += "  " + gauge(other)
	}
	lines = append(lines, bold.Render(status(s, paused)))
	recent := make([]string, messageLines)
	for i, message := range s.Messages[max(len(s.Messages)-messageLines, 0):] {
		recent[i] = printable(message)
	}
	lines = append(append(lines, recent...), faint.Render(keys))
	return lipgloss.NewStyle().MaxWidth(screenWidth).Render(strings.Join(lines, "\n"))
}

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
		if x, y := sprite.X, sprite.Y; x >= 0 && x < mapWidth && y >= 0 && y < mapHeight {
			cells[y][x] = colors[sprite.Color].Render(oneCell(sprite.Char))
		}
	}
	lines := make([]string, mapHeight)
	for y := range lines {
		lines[y] = strings.Join(cells[y][:], "")
	}
	return lines
}

func status(s roguelike.Scene, paused bool) string {
	state, player, progress := "running", "You are dead.", fmt.Sprintf("monsters %d", s.Monsters)
	switch {
	case paused:
		state = "paused"
	case s.YourTurn:
		state = "your turn"
	}
	if len(s.Players) > 0 {
		player = gauge(s.Players[0])
	}
	if s.Monsters == 0 {
		progress = "The dungeon is clear!"
	}
	return fmt.Sprintf("%-9s   %s   %s", state, player, progress)
}

func gauge(g roguelike.Gauge) string {
	return fmt.Sprintf("%.10s %d/%d", printable(g.Name), g.HP, g.Max)
}

// printable keeps text from the world from acting on the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return '?'
	}, text)
}

// oneCell returns the first character of text, or ? unless that fills exactly one cell.
func oneCell(text string) string {
	if runes := []rune(printable(text)); len(runes) > 0 && lipgloss.Width(string(runes[0])) == 1 {
		return string(runes[0])
	}
	return "?"
}
