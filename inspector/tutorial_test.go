package inspector

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/examples/roguelike"
	"github.com/ecsctl/ecsctl/world"
)

var (
	// tutorialStepPattern matches a row of a table of keys, or a block of commands for the prompt.
	// It captures the row's two cells, or else the block's body.
	tutorialStepPattern = regexp.MustCompile("(?m)^\\| (`.*`) \\| (.*) \\|$|^```ecs-prompt\n([^`]*)^```$")
	codeSpanPattern     = regexp.MustCompile("`([^`]+)`")
)

// TestTutorial follows the tutorial as a reader would, at once and after the demo has run for a while.
func TestTutorial(t *testing.T) {
	text, err := os.ReadFile("../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	page := strings.ReplaceAll(string(text), "\r\n", "\n")
	readers := []struct{ width, height, idleTicks int }{
		{80, 24, 1},
		{80, 24, 1209},
		{160, 48, 10},
	}
	for _, reader := range readers {
		name := fmt.Sprintf("%dx%d after %d ticks", reader.width, reader.height, reader.idleTicks)
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			j := attachToDemo(t).resize(reader.width, reader.height)
			j.lazyDraw = true
			j.runGame(reader.idleTicks)
			j.followTutorial(page)
			if !j.quit {
				t.Error("the tutorial did not end by quitting")
			}

			script, err := os.ReadFile("door.ecs")
			if err != nil {
				t.Fatal(err)
			}
			if !strings.Contains(page, "```text\n"+string(script)+"```") {
				t.Errorf("the tutorial does not show the exported script:\n%s", script)
			}
			attachToDemo(t).otherClientRuns(string(script)+"tick 50").worldHas("@door.health.hp", "8")
		})
	}
}

// attachToDemo opens the inspector on the world of `ecsctl demo`. Time passes only in runGame.
func attachToDemo(t *testing.T) *journey {
	t.Helper()
	w := world.New(world.KeepHistory(), world.Rate(roguelike.Rate))
	if err := roguelike.New(w).Populate(true); err != nil {
		t.Fatal(err)
	}
	return attach(t, w, Options{Tour: true, TourSearch: "door"})
}

// runGame runs the game's loop for some frames, and lets the inspector notice. A paused game stays
// as it is.
func (j *journey) runGame(frames int) {
	j.Helper()
	for range frames {
		if err := j.world.Tick(time.Second / roguelike.Rate); err != nil {
			j.Fatal(err)
		}
	}
	j.wait().wait()
}

// followTutorial takes each step of the page, and checks what the page says the screen will show.
func (j *journey) followTutorial(page string) {
	j.Helper()
	for _, step := range tutorialStepPattern.FindAllStringSubmatch(page, -1) {
		keys, outcome, commands := step[1], step[2], step[3]
		if commands != "" {
			j.typeCommands(commands)
		} else {
			j.pressAndCheck(keys, outcome)
		}
	}
}

// pressAndCheck presses the keys that are quoted in one cell of a table, and looks on the screen
// for the texts that are quoted in the other.
func (j *journey) pressAndCheck(keys, outcome string) {
	j.Helper()
	const readingFrames = 23 // The game runs on while the reader reads.
	keyNames := strings.NewReplacer("Enter", "<enter>", "Esc", "<esc>")
	for _, span := range codeSpanPattern.FindAllStringSubmatch(keys, -1) {
		j.press(keyNames.Replace(span[1]))
	}
	if j.quit {
		return
	}
	j.runGame(readingFrames)
	for _, span := range codeSpanPattern.FindAllStringSubmatch(outcome, -1) {
		j.sees(" " + span[1]) // The space keeps "hp 12" from matching "health.hp 12".
	}
}

// typeCommands types the lines that start with "> ", and looks on the screen for the other lines.
func (j *journey) typeCommands(block string) {
	j.Helper()
	for line := range strings.SplitSeq(strings.TrimSpace(block), "\n") {
		if command, ok := strings.CutPrefix(line, "> "); ok {
			j.press(command + "<enter>").seesNo("^") // An error is underlined with carets.
		} else {
			j.sees(line)
		}
	}
}
