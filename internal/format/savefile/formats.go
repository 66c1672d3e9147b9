package savefile

import (
	"fmt"

	"github.com/ecsctl/ecsctl/internal/format/ark"
	"github.com/ecsctl/ecsctl/internal/format/flecs"
	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/format/plain"
	"github.com/ecsctl/ecsctl/internal/format/scene"
	"github.com/ecsctl/ecsctl/internal/format/specs"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// formats lists the formats of other programs' saves. The first that recognizes a file reads it.
var formats = []gamesave.Format{
	scene.Format,
	ark.Format,
	flecs.Format,
	specs.Format,
	unsupportedFormat,
	plain.Format,
}

// formatOf returns the format of the input. If the user has said where the entities are, any JSON is
// plain JSON.
func formatOf(in *gamesave.Input) gamesave.Format {
	if in.Entities != nil && in.Root().Exists() {
		return plain.Format
	}
	for _, format := range formats {
		if format.Recognize(in) {
			return format
		}
	}
	return plain.Format
}

// loadGameSave reads a save in another program's format into the empty world that tx sees.
func loadGameSave(tx *journal.Tx, in *gamesave.Input) (gamesave.Save, []gamesave.Notice, error) {
	root := in.Root()
	looksLikeWorldFile := root.Member("components").Is(jsondoc.Array) &&
		root.Member("clock").Member("nextId").Exists() &&
		root.Member("systems").Exists()
	if looksLikeWorldFile {
		return nil, nil, root.Errorf(`this looks like an ecsctl world, but lacks "format":"ecsctl-world"`)
	}
	isSave := root.Exists() || scene.Format.Recognize(in)
	if isSave && (tx.Meta.NextID != 1 || len(tx.Tables()) > 0) {
		return nil, nil, jsondoc.ErrorAt(in.Text, 0, "this is not an ecsctl world, and other formats load only into an empty one")
	}

	format := formatOf(in)
	previousIDs := tx.IDs()
	save, err := format.Load(tx, in)
	if err != nil {
		tx.SetIDs(previousIDs)
		return nil, nil, err
	}

	var ignored gamesave.Options
	if !format.TakesID {
		ignored.ID = in.ID
	}
	if !format.TakesRefs {
		ignored.Refs = in.Refs
	}
	return save, append(save.Notices(), ignoredOptions(ignored, format.Name)...), nil
}

// ignoredOptions returns a warning that options mean nothing in a format, or nil if there are none.
func ignoredOptions(options gamesave.Options, formatName string) []gamesave.Notice {
	flags := options.Flags()
	if flags == "" {
		return nil
	}
	return []gamesave.Notice{{Text: fmt.Sprintf("%s has no effect on %s", flags, formatName), Warning: true}}
}
