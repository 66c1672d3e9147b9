package save_test

import (
	"io"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/benchworld"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

func TestAStreamThatGivesUpLateLeavesNothingBehind(t *testing.T) {
	text := saved(t, benchworld.World(3000, 2))
	edited := strings.Replace(text, "\n]\n}\n", ",\n]\n}\n", 1)
	afterHeader := strings.NewReader("header" + edited)
	_, err := afterHeader.Seek(int64(len("header")), io.SeekStart)
	must(t, err)
	for name, in := range map[string]io.Reader{"seeker": afterHeader, "pipe": io.MultiReader(strings.NewReader(edited))} {
		w := world.New()
		must(t, save.Load(w, in))
		if saved(t, w) != text {
			t.Errorf("a %s gave another world", name)
		}
	}
}

func TestALargeDamagedFileIsNotOverwritten(t *testing.T) {
	text := saved(t, benchworld.World(3000, 0))
	o := open(t, create(t, text))
	for damaged, want := range map[string]string{
		strings.Replace(text, `"@2999"`, `"@5"`, 1): "the id @5 is used twice",
		text[:len(text)-3]:                          "cut short",
	} {
		path := create(t, damaged)
		o.wantRefusal("save "+strconv.Quote(path), want)
		if now, _ := os.ReadFile(path); string(now) != damaged {
			t.Errorf("%s: the file has changed", want)
		}
	}
}
