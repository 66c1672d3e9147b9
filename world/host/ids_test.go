package host_test

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
	"github.com/ecsctl/ecsctl/world/host"
)

func TestAnIDWorksInTheFirstCommandAfterItsSpawn(t *testing.T) {
	d := newDungeon(1, 2)
	p := d.attach(t)
	p.exec("assert @2.vitals.hp == 20 && !alive(@7)")
	d.living[7] = true
	d.vitals[7] = vitals{70}
	p.exec("assert @7.vitals.hp == 70")
}

func TestAReusedIDIsAnotherEntity(t *testing.T) {
	d := newDungeon(1, 2)
	p := d.attach(t)
	p.exec("let old = @2; name @2 victim; define mark { who: entity }; add mark{who: @2} where true; set @2.vitals.hp = 5")
	d.kill(2)
	p.exec("assert count() == 1")
	d.living[2] = true
	d.vitals[2] = vitals{99}
	p.replay("reused")
	if d.vitals[2].HP != 99 {
		t.Errorf("the newcomer has %d hit points", d.vitals[2].HP)
	}
	p.reopen().exec("assert !alive(@victim) && @1.mark.who == @victim && @2.vitals.hp == 99")
}

func TestAGenerationRevealsAnUnseenReuse(t *testing.T) {
	const second = 1<<32 | 2
	d := newDungeon(1, 2)
	d.bonds[1] = &bond{To: 2}
	p := d.attach(t, host.Generations())
	p.exec("let old = @2v0")
	d.kill(2)
	d.living[second] = true
	d.vitals[second] = vitals{99}
	p.replay("generations")
}

func TestFilesKeepIDs(t *testing.T) {
	hex := host.Spelling(func(id uint64) string { return "0h" + strconv.FormatUint(id, 16) }, func(text string) (uint64, bool) {
		digits, ok := strings.CutPrefix(text, "0h")
		id, err := strconv.ParseUint(digits, 16, 64)
		return id, ok && err == nil
	})
	for name, test := range map[string]struct {
		options []host.Option
		ids     []handle
		// live and file are the ids in the game and in a saved file. live is "" if they are the same.
		live, file string
		// next is the id of an entity that is then spawned in the file.
		next string
	}{
		"from zero": {
			ids:  []handle{0, 1},
			live: "@0 @1",
			file: "@0 @1",
			next: "@2",
		},
		"far apart": {
			ids:  []handle{3, 1 << 40, 1<<60 - 1, math.MaxUint64},
			file: "@3 @1099511627776 @1152921504606846975 @18446744073709551615",
			next: "@1152921504606846976",
		},
		"only huge": {
			ids:  []handle{math.MaxUint64 - 1, math.MaxUint64},
			file: "@18446744073709551614 @18446744073709551615",
			next: "@1",
		},
		"generations": {
			options: []host.Option{host.Generations()},
			ids:     []handle{7<<32 | 1, 5, math.MaxUint64},
			file:    "@1v7 @5v0 @4294967295v4294967295",
			next:    "@6v0",
		},
		"own": {
			options: []host.Option{hex},
			ids:     []handle{10, 255},
			live:    "@0ha @0hff",
			file:    "@10 @255",
			next:    "@256",
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDungeon(test.ids...)
			d.bonds[test.ids[0]] = &bond{To: test.ids[len(test.ids)-1]}
			expect := func(p *client, want string) {
				t.Helper()
				var got []string
				for _, row := range p.exec("find")[0].(repl.Rows).Rows {
					got = append(got, row[0].(schema.Ref).ID)
				}
				if strings.Join(got, " ") != want {
					t.Fatalf("the ids are %s, want %s", got, want)
				}
				p.exec("assert " + got[0] + ".bond.to == " + got[len(test.ids)-1])
			}
			p := d.attach(t, test.options...)
			if test.live == "" {
				test.live = test.file
			}
			expect(p, test.live)
			file := p.reopen()
			expect(file, test.file)
			file.exec("spawn vitals; assert spawned == " + test.next)
			again := file.reopen()
			if a, b := again.savedFile(), again.reopen().savedFile(); a != b {
				t.Errorf("saved again, the file went from\n%s\nto\n%s", a, b)
			}
			again.exec("assert alive(" + test.next + "); spawn; assert count() == " + strconv.Itoa(len(test.ids)+2))
		})
	}
}

func TestNumbersReplaceASpellingThatPanics(t *testing.T) {
	spelling := host.Spelling(func(uint64) string { panic("no") }, func(string) (uint64, bool) { panic("no") })
	rows := newDungeon(7).attach(t, spelling).exec("find self == @7")[0].(repl.Rows).Rows
	if len(rows) != 1 || rows[0][0].(schema.Ref).ID != "@7" {
		t.Errorf("found %v", rows)
	}
}
