package inspector

import "testing"

func TestArchetypes(t *testing.T) {
	atBothSizes(t, func(t *testing.T, open func(string) *journey) {
		j := open(dungeon + "define lit: bool; spawn 12 lit(false) blocks; spawn 3 lit(true); spawn")
		j.press("3").sees("A archetypes")
		j.press("A").sees("entities components", "12 ━━━━ blocks lit", "3 ━ lit", "───", "blocks lit", "archetype 1 of 7")
		j.press("j<enter>").sees("/ has(lit) && len(components(self)) == 1", "1 of 3")
		j.press("3").otherClientRuns("spawn 20 lit(true)").cursorOn("23 ━━━━ lit")
		j.moveDownTo("1 ╸ none").press("<enter>").sees("1 of 1")
		j.press("3A").sees("name entities type")
	})
}

func TestArchetypesOfAnOldGame(t *testing.T) {
	j, conn := spyOn(t, paused(t, dungeon))
	conn.refuse("archetypes", "unknown name archetypes") // .ci/check-release has the real game say this.
	j.press("3A").sees("this game's ecsctl is too old")
}
