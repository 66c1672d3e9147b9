package inspector

import (
	"cmp"
	"image"
	"slices"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// tourKey hides the tour's hints, or shows them again.
const tourKey = "!"

// tourStep is one of the things that the tour teaches.
type tourStep int

const (
	tourFind tourStep = iota
	tourEdit
	tourTime
	tourWhy
	tourSteps
)

// tourCommands maps a command to the step that it completes, whether it was typed or given by key.
var tourCommands = map[string]tourStep{
	"find":   tourFind,
	"select": tourFind,
	"set":    tourEdit,
	"add":    tourEdit,
	"remove": tourEdit,
	"step":   tourTime,
	"tick":   tourTime,
	"why":    tourWhy,
}

// tour is a line of hints for a new user. It shows the first step that the user has not yet taken.
type tour struct {
	visible bool
	// example is the text that the first hint suggests searching for. It may be empty.
	example string
	done    [tourSteps]bool
}

// recordCommand completes the step that a successful command belongs to, if there is one.
func (t *tour) recordCommand(command string) {
	tokens := syntax.Scan(strings.TrimSpace(command))
	if len(tokens) == 0 {
		return
	}
	if isBareAssignment(tokens) {
		t.done[tourEdit] = true
	} else if step, ok := tourCommands[strings.ToLower(tokens[0].Text())]; ok && !startsWithPath(tokens) {
		t.done[step] = true
	}
}

// isBareAssignment reports whether a command is a set without that word, as in "@player.health.hp = 10".
func isBareAssignment(tokens []syntax.Token) bool {
	at := slices.IndexFunc(tokens, syntax.Token.IsAssignment)
	return at == 1 || (at > 1 && startsWithPath(tokens))
}

// startsWithPath reports whether a command starts with a path to a value, and not with a command's name.
func startsWithPath(tokens []syntax.Token) bool {
	return tokens[0].Kind == syntax.Entity || (len(tokens) > 1 && tokens[1].Is("."))
}

// hint returns the title and the text of the current hint. The text suits the pane that has the
// focus, and has its keys between backquotes.
func (t *tour) hint(focus paneID) (title, text string) {
	step := tourStep(slices.Index(t.done[:], false))
	progress := strconv.Itoa(int(step)+1) + "/" + strconv.Itoa(int(tourSteps))
	switch {
	case step == tourFind && focus == entityID:
		return progress + " Find", "Press `1` to go to the list of entities."
	case step == tourFind:
		return progress + " Find", "Press `/`, type " + cmp.Or(t.example, "part of a name") + ", and press `enter`."
	case step == tourEdit && focus == entityID:
		return progress + " Edit", "Move to a number with `j` and `k`, and press `+`."
	case step == tourEdit && (focus == entitiesID || focus == mapID):
		return progress + " Edit", "Press `enter` to open the entity."
	case step == tourEdit:
		return progress + " Edit", "Press `4` to go to the entity."
	case step == tourTime:
		return progress + " Step", "Press `s` to pause the game and run one system."
	case step == tourWhy && focus == entityID:
		return progress + " Why", "Press `w` on a value to see who changed it."
	case step == tourWhy:
		return progress + " Why", "Press `4` to go to the entity, and `w` on a value."
	}
	return "Done", "`p` resumes, `1` lists the entities, and `?` lists the keys."
}

// styleKeys returns text with the parts between backquotes in the style of keys.
func styleKeys(text string) ui.Line {
	var line ui.Line
	for i, part := range strings.Split(text, "`") {
		if isKey := i%2 == 1; isKey {
			line = ui.Join(line, ui.Accent.Bold(part))
		} else {
			line = ui.Join(line, ui.Plain.Text(part))
		}
	}
	return line
}

// draw draws the current hint on a canvas of one row.
func (t *tour) draw(c ui.Canvas, focus paneID) {
	title, text := t.hint(focus)
	hideAt := c.PutRight(0, ui.Join(ui.Hint(tourKey, "hide hints"), ui.Space(1)))
	c.Put(1, 0, ui.Spaced(2, ui.Green.Bold(title), styleKeys(text)).Fit(hideAt-2))
	c.Restyle(func(s *ui.Style) { s.Bg = ui.Banner })
}

// showsTour reports whether the tour is on, and the screen is tall enough to spare it a row.
func (m *screen) showsTour() bool { return m.tour.visible && m.size.Y > minScreenHeight }

// layoutSize returns the size of the screen without the tour's row.
func (m *screen) layoutSize() image.Point {
	if m.showsTour() {
		return m.size.Sub(image.Pt(0, 1))
	}
	return m.size
}

// revealMap brings the map to the front, if the entity list would otherwise cover it.
func (m *screen) revealMap() {
	if m.frontPane(m.slotOf(mapID)) != mapID {
		m.focusPane(mapID)
	}
}
