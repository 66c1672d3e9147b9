package inspector

import (
	"image"
	"slices"
	"testing"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

func TestTheTourCanBeFollowed(t *testing.T) {
	forEachSize(t, func(t *testing.T, size image.Point) {
		j := attach(t, pausedRoguelike(t), Options{Tour: true, TourSearch: "door"}).resize(size.X, size.Y)
		j.sees("#.............#", "1/4 Find Press /, type door, and press enter.", "! hide hints")
		j.press("/door").sees("1/4 Find")
		j.press("<enter>").sees("2/4 Edit Press enter to open the entity.")
		j.press("<enter>").sees("2/4 Edit Move to a number with j and k, and press +.")
		j.press("+").sees("2/4 Edit", "this is not a number")
		j.press("jjjjj+").sees("3/4 Step Press s to pause the game and run one system.")
		j.press("s").sees("4/4 Why Press w on a value to see who changed it.")
		j.press("w").sees("why @door.health.hp", "Done p resumes, 1 lists the entities, and ? lists the keys.")
		j.press("<esc>!").seesNo("hide hints")
	})
}

func TestTheTourCountsTypedCommandsInAnyOrder(t *testing.T) {
	j := start(t, dungeon).seesNo("hide hints").press("!").sees("type part of a name")
	j.press(":step<enter>set @orc.health.hp = nonsense<enter>").sees("1/4 Find")
	j.press("find ai<enter>").sees("2/4 Edit")
	j.press("set @orc.health.hp = 4<enter>").sees("4/4 Why")
}

func TestTheTourCountsAnAssignmentWithoutSet(t *testing.T) {
	j := start(t, dungeon).press("!:find ai<enter>let n = 1<enter>@orc.health.hp == 4<enter>").sees("2/4 Edit")
	j.press("@orc.health.hp = 4<enter>").sees("3/4 Step")
}

func TestTheTourDoesNotCountAQueuedCommandThatFails(t *testing.T) {
	j := start(t, dungeon).press("!:")
	j.pressBeforeReplies("find ai<enter>set @orc.health.hp = nonsense<enter>").deliverReplies()
	j.sees("unknown name nonsense", "2/4 Edit")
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
