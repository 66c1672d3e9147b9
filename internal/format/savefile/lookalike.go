package savefile

import (
	"bytes"
	"errors"
	"regexp"

	"github.com/ecsctl/ecsctl/internal/format/recfile"
)

// feedStart matches the first event of a change feed.
var feedStart = regexp.MustCompile(`^\{"tick":\d+,"by":"[a-z]+",("author":"([^"\\]|\\.)*",)?("run":"[a-z]+",)?"changes":\[`)

// checkLookalikes returns an error for text that ecsctl has written, but that is not a world.
// Without this check, a feed would load as a game's save in which each event is an entity.
func checkLookalikes(text []byte) error {
	firstLine, _, _ := bytes.Cut(text, []byte("\n"))
	switch {
	case recfile.HasHeader(firstLine):
		return errors.New("this is a recording, not a world; open the .ecsrec file as a target, where at TICK save FILE.json writes a world")
	case feedStart.Match(firstLine):
		return errors.New("this is a change feed from ecsctl tail, not a world; ecsctl record writes a file that can be opened")
	}
	return nil
}
