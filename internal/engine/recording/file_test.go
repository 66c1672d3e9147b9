package recording_test

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/testutil/fuzztest"
)

// version1 returns the recording that testdata/version1.ecs made. It must open for good, so it is
// never written again.
func version1(tb testing.TB) []byte {
	file, err := os.ReadFile("testdata/version1.ecsrec")
	must(tb, err)
	return file
}

// replay opens a recording and goes to its end. It returns the last tick and the warnings.
func replay(tb testing.TB, file []byte) (tick int64, warnings []string, err error) {
	session, err := open(tb, file)
	if err != nil {
		return 0, nil, err
	}
	driver, err := engine.Open(tb.Context(), session)
	if err != nil {
		return 0, nil, err
	}
	defer driver.Close()
	if err := driver.SeekEnd(tb.Context()); err != nil {
		return 0, nil, err
	}
	_, tick = driver.World().Seeker().Span()
	return tick, session.Warnings(), nil
}

func TestVersion1Opens(t *testing.T) {
	c := attachAtEnd(t, version1(t))
	c.Assert("tick == 6 and count(life) == 1 and @hero.life.hp == 4 and score == 1 and half(8) == 4")
	c.Shows("why @hero.life.hp", "bleed", "edit: set @hero.health.hp += 5")
	c.Exec("rewind to 1")
	c.Assert("@orc.health.hp == 1 and @hero.target == @orc and score == 0")
}

func TestEveryTruncationOpensOrSaysWhy(t *testing.T) {
	file := version1(t)
	var ticks []int64
	for size := 1; size < len(file); size += 3 {
		tick, warnings, err := replay(t, file[:size])
		switch {
		case err != nil && (len(ticks) > 0 || !strings.Contains(err.Error(), "cut short")):
			t.Fatalf("the first %d bytes: %v", size, err)
		case err != nil:
			continue
		case tick < 6 && !strings.Contains(strings.Join(warnings, ""), "cut short"):
			t.Fatalf("the first %d bytes end at tick %d, with the warnings %q", size, tick, warnings)
		}
		ticks = append(ticks, tick)
	}
	if !slices.IsSorted(ticks) || len(slices.Compact(ticks)) != 7 {
		t.Errorf("the prefixes end at the ticks %v, want each from 0 to 6", ticks)
	}
}

func TestAFlippedBitIsNeverSilent(t *testing.T) {
	const gzipHeaderSize = 10 // These bytes have no checksum, and no effect on the text.
	file := version1(t)
	text := decompress(t, file)
	for at := gzipHeaderSize; at < len(file); at += 5 {
		damaged := bytes.Clone(file)
		damaged[at] ^= 0x10
		_, warnings, err := replay(t, damaged)
		if err == nil && warnings == nil && decompress(t, damaged) != text {
			t.Errorf("damage at byte %d went unnoticed", at)
		}
	}
}

func TestBadFiles(t *testing.T) {
	text := decompress(t, version1(t))
	edited := func(old, replacement string) []byte { return compress(strings.Replace(text, old, replacement, 1)) }
	badChecksum := version1(t)
	badChecksum[len(badChecksum)-6]++

	for _, tc := range []struct {
		want string
		file []byte
	}{
		{"the recording is empty", nil},
		{"not an ecsctl recording", []byte(`{"format":"ecsctl-world","version":1}`)},
		{"not an ecsctl recording", compress("{}\n")},
		{"has version 2, and this ecsctl reads up to version 1", edited(`"version":1`, `"version":2`)},
		{"damaged: gzip: invalid checksum", badChecksum},
		{"damaged: its starting world", edited(`"components":[`, `"components":[7,`)},
		{`damaged: event 1: "ghost" is not a kind of author`, edited(`"by":"user"`, `"by":"ghost"`)},
		{`"melt" is not a kind of change`, edited(`"op":"set"`, `"op":"melt"`)},
		{"damaged: it goes on after its end", compress(text + "{}\n")},
	} {
		if _, _, err := replay(t, tc.file); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("got the error %v, want %q", err, tc.want)
		}
	}
}

// FuzzOpen tries each input as a file and as the text inside one, since few mutations pass a checksum.
func FuzzOpen(f *testing.F) {
	fuzztest.LimitMinimization(f)
	f.Add(version1(f))
	f.Add([]byte(decompress(f, version1(f))))
	f.Add([]byte(strings.Replace(decompress(f, version1(f)), `"sequential"`, `"generations"`, 1)))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, file := range [][]byte{data, compress(string(data))} {
			if _, _, err := replay(t, file); err != nil {
				continue
			}
			// What opens can be saved as a recording again, and that opens too.
			again := encode(t, attachAtEnd(t, file).Driver.World())
			if _, _, err := replay(t, again); err != nil {
				t.Fatal(err)
			}
		}
	})
}
