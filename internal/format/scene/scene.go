// Package scene reads the .scn.ron scenes of Bevy 0.9 and later, and writes changes back into them.
// Package savefile uses it through [Format].
//
// A scene is RON, as in (resources: {…}, entities: {7: (components: {"game::Health": (hp: 9)})}).
// It names each Rust type but does not describe it, so the types are inferred from the values.
// Names and values are spelled as package brp spells those of a running game.
//
// Bevy parses a scene into static types, and one bad value fails the whole scene. So a value is
// written only in a form that the scene has in the same place, or that the user has declared.
package scene

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/format/ron"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// Format is the format of Bevy's DynamicScene, which later versions call DynamicWorld.
var Format = gamesave.Format{Name: "a Bevy scene", Recognize: recognize, Load: load, TakesRefs: true}

// File is a scene as it was opened. It does not change after it is loaded.
type File struct {
	doc       *ron.Doc
	entities  *ron.Node // the map of entities by id
	resources *ron.Node // the map of resources by type path, or nil before Bevy 0.11
	ids       *ids

	// types holds the components and resources by their names in the world.
	types map[string]*rustType
	// typeOf holds the type of each entry in a map of components or resources.
	typeOf map[*ron.Node]*rustType
	rules  *rules
	// oneSided holds the links of the hierarchy that had only one side when the scene was opened.
	oneSided map[link]bool

	// guessedReferences lists the places whose numbers were taken for ids of entities.
	guessedReferences []string
	notices           []gamesave.Notice
}

// rustType is one of the game's components or resources.
type rustType struct {
	path     string // such as "game::Health"
	name     string // its name in the world, such as "Health"
	resource bool
	values   []*ron.Node
	shape    *shape
}

// sceneStart matches a struct whose first field is one of a scene's, or the list that was a scene
// before Bevy 0.9. A space in the pattern stands for any white space and comments.
var sceneStart = regexp.MustCompile(strings.ReplaceAll(
	`^( #!\[[^\]]*\])* (\w* \( (resources|entities) :|\[ \( entity :)`,
	" ", `(\s|//.*\n|(?s:/\*.*?\*/))*`))

func recognize(in *gamesave.Input) bool {
	const headSize = 16 << 10
	if sceneStart.Match(in.Text[:min(len(in.Text), headSize)]) {
		return true
	}
	isGitLFSPointer := strings.HasPrefix(string(in.Text[:min(len(in.Text), headSize)]), "version ")
	return strings.HasSuffix(in.Path, ".scn.ron") && !in.Root().First().Exists() && !isGitLFSPointer
}

// Facts implements [gamesave.Save].
func (f *File) Facts() []core.Fact {
	facts := []core.Fact{{Name: "format", Text: "Bevy scene"}}
	if f.guessedReferences != nil {
		facts = append(facts, core.Fact{Name: "references", Text: strings.Join(f.guessedReferences, ", ")})
	}
	return facts
}

// Notices implements [gamesave.Save].
func (f *File) Notices() []gamesave.Notice {
	if f.guessedReferences == nil {
		return f.notices
	}
	text := fmt.Sprintf("guessed that the numbers in %s are entities", strings.Join(f.guessedReferences, ", "))
	return append([]gamesave.Notice{{Text: text}}, f.notices...)
}

// Record implements [gamesave.Save]. It names each value by its type path, which unlike a short name
// does not depend on the other types in the scene.
func (f *File) Record(tx *journal.Tx, e schema.Entity) []gamesave.Value {
	values := gamesave.Values(tx, e)
	for i, v := range values {
		if t := f.types[v.Name]; t != nil {
			values[i] = gamesave.Value{Name: t.path, Type: t.shape.Type, Value: v.Value}
		}
	}
	if e == 0 {
		return values
	}
	return append(values, gamesave.Value{Name: "id", Value: f.Reference(tx, e)})
}

// Reference implements [gamesave.Save].
func (f *File) Reference(_ *journal.Tx, e schema.Entity) any { return f.ids.bits(e) }

// Rules implements [gamesave.RuleKeeper].
func (f *File) Rules() core.Rules { return f.rules.enforce }
