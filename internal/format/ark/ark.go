// Package ark reads the saves that ark-serde makes of a world of the Ark ECS, and writes changes
// back into them. Package savefile uses it through [Format]. It also reads the saves of Ark's
// predecessor Arche, which differ only as the type dialect describes.
//
// A save has these members:
//
//	World.Entities   an [index, generation] pair for each slot; a free slot holds the index of the next free one
//	World.Alive      the index of each living entity
//	World.Next       the first free slot
//	World.Available  the number of free slots
//	Types            the names of the game's component types
//	Components       a row for each item of Alive, with the entity's components by type name
//	Resources        the resources, by type name
//
// A save has no field types, so package infer finds them from the values.
package ark

import (
	"fmt"
	"strings"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/schema"
)

type node = jsondoc.Node

// Format is the format of the saves of Ark and Arche.
var Format = gamesave.Format{Name: "an Ark save", Recognize: recognize, Load: load}

// File is a save as it was opened. It does not change after it is loaded.
type File struct {
	infer.Source
	dialect

	// These fields are the members of "World". They do not exist in a save that has only resources.
	slots     node // "Entities"
	alive     node
	next      node
	available node

	rows      node // "Components"
	resources infer.Resources

	generations []uint64        // the generation of each slot
	entities    []schema.Entity // the entity of each row
	ids         *backend.RankedIDs
	types       map[string]*componentType
	order       []*componentType // the types, in the order in which they first appear
}

// componentType is one of the game's component types.
type componentType struct {
	name      string
	firstSeen node
	values    []jsondoc.Ref // the values that are not null, kept until the shape is inferred
	shape     *infer.Shape  // nil if no entity has the component
	// targetField names the field that is added to a relation to hold its target. It is "" for an
	// ordinary component.
	targetField string
}

func recognize(in *gamesave.Input) bool {
	doc, err := in.JSON()
	if err != nil || doc.Top.Len() != 1 {
		return false
	}
	root := doc.Top.First()
	if world := root.Member("World"); world.Exists() {
		return world.Member("Alive").Exists() && world.Member("Available").Exists() && world.Member("Entities").Exists()
	}

	// A save that has only resources lacks "World".
	rows := root.Member("Components")
	return root.Member("Types").Is(jsondoc.Array) &&
		root.Member("Resources").Is(jsondoc.Object) &&
		rows.Is(jsondoc.Array) && rows.Len() == 0 &&
		!root.Member("Entities").Exists()
}

// Facts describes how the file was read, for the info command.
func (f *File) Facts() []core.Fact {
	var relations, unused []string
	for _, typ := range f.order {
		if typ.targetField != "" {
			relations = append(relations, fmt.Sprintf("%s (%s)", names.Quote(typ.name), typ.targetField))
		} else if typ.shape == nil {
			unused = append(unused, names.Quote(typ.name))
		}
	}

	facts := []core.Fact{
		{Name: "format", Text: f.name + " save"},
		{Name: "ids", Text: "index and generation, as in @4v1"},
	}
	if relations != nil {
		facts = append(facts, core.Fact{Name: "relations", Text: strings.Join(relations, ", ")})
	}
	if unused != nil {
		facts = append(facts, core.Fact{Name: "fields unknown", Text: strings.Join(unused, ", ")})
	}
	return facts
}

// Notices implements [gamesave.Save]. Nothing in a save's layout is guessed, so there are none.
func (f *File) Notices() []gamesave.Notice { return nil }
