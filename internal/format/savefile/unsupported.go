package savefile

import (
	"bytes"
	"encoding/csv"
	"regexp"
	"slices"

	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// unsupportedFormat refuses the formats in unsupported, each by its name.
var unsupportedFormat = gamesave.Format{
	Recognize: func(in *gamesave.Input) bool { return refusalOf(in) != "" },
	Load: func(_ *journal.Tx, in *gamesave.Input) (gamesave.Save, error) {
		return nil, jsondoc.ErrorAt(in.Text, 0, refusalOf(in))
	},
}

// unsupported lists the formats that ecsctl recognizes and does not read. Each message names the
// format, and says what the user can do next.
var unsupported = []struct {
	recognize func(*gamesave.Input) bool
	message   string
}{
	{
		startsLike(`version https://git-lfs\.github\.com/spec/`),
		"this is a Git LFS pointer, and not the file itself; run git lfs pull to fetch the file",
	},
	{
		startsLike(`(#!\[enable.*\s*)*\w*\(\s*(//.*\s*)*\w+\s*:`),
		"this is RON, but not a Bevy scene, which has the fields resources and entities; convert a copy to JSON, and open that",
	},
	{
		startsLike(`<(\?xml|map\b)`),
		"this is XML, which ecsctl does not read; if it is a Tiled map, open what tiled --export-map json writes",
	},
	{
		startsLike(`%YAML|---|(- +)?[\w"'.-][\w"'. -]*:(\s|$)`),
		"this is YAML, which ecsctl does not read; convert a copy with yq -o json FILE, and open that",
	},
	{
		isCSV,
		"this is CSV, a table and not a world; convert a copy with mlr --icsv --ojson cat FILE, and open that",
	},
	{
		isFlecs3,
		"this is a world of Flecs 3, and ecsctl reads those of Flecs 4; --entities /results opens it with a row for each table",
	},
	{
		isCereal,
		"this is a cereal archive, such as an EnTT snapshot, which does not say what its values are; " +
			"--entities '' opens it with a row for each value that is an object",
	},
}

// refusalOf returns the message that refuses the input, or "" if its format is not in unsupported.
func refusalOf(in *gamesave.Input) string {
	for _, format := range unsupported {
		if format.recognize(in) {
			return format.message
		}
	}
	return ""
}

// head returns the start of the text, which is enough to recognize a format.
func head(in *gamesave.Input) []byte {
	const size = 16 << 10
	return in.Text[:min(len(in.Text), size)]
}

// startsLike returns a test for text that matches pattern, after any blank lines and comments.
func startsLike(pattern string) func(*gamesave.Input) bool {
	start := regexp.MustCompile(`^(\s|(#|//).*\n)*(` + pattern + `)`)
	return func(in *gamesave.Input) bool { return start.Match(head(in)) }
}

// isCSV reports whether the text is not JSON, and starts with two rows of equally many columns.
func isCSV(in *gamesave.Input) bool {
	text := bytes.TrimSpace(head(in))
	if in.Root().Exists() || bytes.IndexAny(text, "{[/#") == 0 {
		return false
	}
	return slices.ContainsFunc([]rune{',', ';', '\t'}, func(separator rune) bool {
		reader := csv.NewReader(bytes.NewReader(text))
		reader.Comma = separator
		header, headerErr := reader.Read()
		_, rowErr := reader.Read()
		return headerErr == nil && rowErr == nil && len(header) > 1
	})
}

func isFlecs3(in *gamesave.Input) bool {
	table := in.Root().Member("results").First()
	return table.Member("ids").Is(jsondoc.Array) && table.Member("entities").Is(jsondoc.Array)
}

// isCereal reports whether the first keys are those that cereal gives to values with no name.
func isCereal(in *gamesave.Input) bool {
	root := in.Root()
	first := root.First()
	return first.Exists() && first.Key() == "value0" && root.Member("value1").Exists()
}
