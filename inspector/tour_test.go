package inspector

import (
	"slices"
	"testing"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// atBothSizes runs a test on a small and on a large terminal. open starts the inspector at that size.
func atBothSizes(t *testing.T, test func(t *testing.T, open func(script string) *journey)) {
	for name, size := range map[string][2]int{"80x24": {80, 24}, "160x48": {160, 48}} {
		t.Run(name, func(t *testing.T) {
			test(t, func(script string) *journey { return start(t, script).resize(size[0], size[1]) })
		})
	}
}

func TestTheTourCanBeFollowed(t *testing.T) {
	for _, size := range [][2]int{{80, 24}, {160, 48}} {
		j := attach(t, pausedRoguelike(t), Options{Tour: "door"}).resize(size[0], size[1])
		j.sees("#.............#", "1/4 Find Press /, type door, and press enter.", "! hide hints")
		j.press("/door").sees("1/4 Find")
		j.press("<enter>").sees("2/4 Edit Press enter to open the entity.")
		j.press("<enter>").sees("2/4 Edit Move to a number with j and k, and press +.")
		j.press("+").sees("2/4 Edit", "this is not a number")
		j.press("jjjjj+").sees("3/4 Step Press s to pause the game and run one system.")
		j.press("s").sees("4/4 Why Press w on a value to see who changed it.")
		j.press("w").sees("why @door.health.hp", "Done p resumes, 1 lists the entities, and ? lists the keys.")
		j.press("<esc>!").seesNo("hide hints")
	}
}

func TestTheTourCountsTypedCommandsInAnyOrder(t *testing.T) {
	j := start(t, dungeon).seesNo("hide hints").press("!").sees("type part of a name")
	j.press(":step<enter>set @orc.health.hp = nonsense<enter>").sees("1/4 Find")
	j.press("find ai<enter>").sees("2/4 Edit")
	j.press("set @orc.health.hp = 4<enter>").sees("4/4 Why")
}

func TestHelpBeginsWithTheEssentialKeys(t *testing.T) {
	atBothSizes(t, func(t *testing.T, open func(string) *journey) {
		j := open(dungeon)
		for _, essential := range essentialKeys {
			bindsKey := func(b ui.Binding) bool { return slices.Contains(b.Keys(), essential.key) }
			if !slices.ContainsFunc(j.screen.keys(), bindsKey) {
				t.Errorf("%s is not bound", essential.key)
			}
		}
		j.press("?").
			sees("Start here", "/ find", "enter open", "tab go", "p pause", "s step", "w why", "u undo", ": type", "Entities")
	})
}

func TestEnterNeverChangesTheWorld(t *testing.T) {
	const rows = 16 // more than any pane has
	atBothSizes(t, func(t *testing.T, open func(string) *journey) {
		j := open(dungeon).press(":watch @orc.health.hp<enter>tick 2<enter><esc>j")
		j.lazyDraw = true
		before := j.screen.Status.Version
		for id := range paneCount {
			for range rows {
				j.press(id.digit() + "<enter>")
				j.screen.closeDialog()
				j.press(id.digit() + "j")
			}
			if j.wait().screen.Status.Version != before {
				t.Fatalf("Enter in %s changed the world:\n%s", paneNames[id], j.text())
			}
			j.press("1<esc>gj4g") // This selects the orc again, which has a bool.
		}
	})
}
