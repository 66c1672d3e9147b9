package inspector

import (
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/repl"
)

// notesWorld has sixty entities, each with a text of over 300 characters.
const notesWorld = `define note { text: string, n: int }
spawn 60 note{text: "start " + repeat("word 龍 ", 40) + "finish", n: 9000000000000000000 + i}`

const wideSelect = ":select self, note.text, note.n<enter>"

// onNotesWorld runs a test on the notes world at 80x24 and at 160x48.
func onNotesWorld(t *testing.T, test func(j *journey)) {
	atBothSizes(t, func(_ *testing.T, open func(string) *journey) { test(open(notesWorld)) })
}

func TestWideTableIsCutAndKeepsItsHeader(t *testing.T) {
	onNotesWorld(t, func(j *journey) {
		j.press(wideSelect).sees("self note.text note.n", "@60 start word", "… 9000000000000000059", "cut to fit").seesNo("finish")
		j.seesNo("@1 start").press("<pgup><pgup><pgup><pgup>").sees("› select self", "@1 start")
	})
}

func TestTableIsFittedAgainAfterAResize(t *testing.T) {
	j := start(t, notesWorld).press(":select self, note.text, note.n limit 2<enter>").sees("cut to fit")
	j.resize(500, 48).sees("finish 9000000000000000001").seesNo("cut to fit")
	j.resize(30, 24).sees("1 more column").seesNo("90000")
}

func TestOpenTableScrollsBothWays(t *testing.T) {
	onNotesWorld(t, func(j *journey) {
		j.press(wideSelect+"<ctrl+t>").sees("60 rows", "self note.text", "@1 start", "more →").seesNo("finish")
		j.press("G").sees("self note.text", "@60 start")
		j.press("llllllll").sees("note.n", "@60", "9000000000000000059", "← more").seesNo("more →")
		j.press("h").sees("self note.text", "@60").seesNo("start")
		j.press("hhhhhhhh").sees("@60 start").seesNo("← more")
		j.press("x").sees("row 1", "self @1", "finish", "note.n 9000000000000000000")
		j.press("qprint 6 * 7<enter>").sees("42")
	})
}

func TestATableAskedForByKeyIsCutToo(t *testing.T) {
	j := start(t, dungeon).resize(120, 36).press("/door<enter><enter>").moveDownTo("hp").press("+w<esc>")
	j.sees("health.hp 12 13", "cut to fit").press("8<enter>").sees("2 rows")
}

func TestTheWhyDialogCutsItsTable(t *testing.T) {
	onNotesWorld(t, func(j *journey) {
		j.otherClientRuns(`set @1.note.text = "first " + repeat("a b ", 40); set @1.note.text = "second " + repeat("c d ", 40)`)
		j.press("<enter>").moveDownTo("text").press("w").sees("ctrl+t scrolls the table)")
		dialog := j.screen.dialog.(*whyDialog)
		first := dialog.cursorRow()
		j.press("j")
		if dialog.cursorRow() != first+1 {
			t.Errorf("a write takes more than one row:\n%s", j.text())
		}
		j.press("<ctrl+t>").sees("more →").press("q").sees("why @1.note.text", "go there")
	})
}

func TestLogOpensTheLastTable(t *testing.T) {
	j := start(t, notesWorld).press("8<enter>").sees("no command has printed a table yet")
	j.press(wideSelect + "<esc>8<enter>").sees("60 rows")
}

func TestRecordsShowWholeValues(t *testing.T) {
	onNotesWorld(t, func(j *journey) {
		j.press(`:\x<enter>select self, note.text limit 1<enter>`).sees("row 1", "self @1", "note.text start", "finish")
		j.press(`\x off<enter>select self, note.text limit 1<enter>`).sees("self note.text", "cut to fit")
		j.press(`\x sideways<enter>`).sees(`usage: \x [on | off]`)
	})
}

func TestInlinePromptCutsAndOpensATable(t *testing.T) {
	term := promptOn(t, Options{Conn: connect(t, paused(t, notesWorld), repl.Options{})})
	term.types("select self, note.text, note.n limit 3\r", "note.n", "9000000000000000002", "cut to fit")
	term.types("\x14", "3 rows")
	term.types("x", "row 1", "finish")
	term.types("qprint 6 * 7\r", "42")
	term.types("\x04")
	term.ends()

	rows := 0
	for line := range strings.Lines(term.screen.String()) {
		if strings.Contains(line, "word") {
			rows++
		}
	}
	if rows != 3 {
		t.Errorf("the table's 3 rows take %d lines:\n%s", rows, term.screen)
	}
}
