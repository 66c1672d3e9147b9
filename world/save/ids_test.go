package save_test

import (
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/savefile"
	"github.com/ecsctl/ecsctl/world"
)

func TestNewIDsAreLikeTheOthers(t *testing.T) {
	const (
		negative = `[{"id":-4,"hp":1},{"id":-9,"hp":2}]`
		uuids    = `[{"id":"a3f1c2d4-1111-4222-8333-444455556666"}]`
		newUUID  = "b3f1c2d4-1111-4222-8333-444455556666"
	)
	for _, c := range []saveCase{
		{
			name: "negative ids count down", text: negative, commands: `spawn like @"-4"; save; spawn hp(3)`,
			want: `[{"id":-4,"hp":1},{"id":-9,"hp":2},{"id":-10,"hp":1},{"id":-11,"hp":3}]`,
		},
		{name: "a chosen negative id", text: negative, commands: `spawn @"-20"`, want: `[{"id":-4,"hp":1},{"id":-9,"hp":2},{"id":-20}]`},
		{name: "text among negative ids", text: negative, commands: "spawn @bob", refusal: "its ids are negative numbers"},
		{name: "quoted negative ids", text: `[{"id":"-4"}]`, commands: "spawn", want: `[{"id":"-4"},{"id":"-5"}]`},
		{name: "a negative number among text", text: `[{"id":"a"}]`, commands: `spawn @"-5"`, want: `[{"id":"a"},{"id":"-5"}]`},
		{
			name: "negative ids with names", text: `[{"id":-4,"name":"orc"}]`, commands: `spawn like @"-4"`,
			want: `[{"id":-4,"name":"orc"},{"id":-5,"name":"orc"}]`,
		},
		{
			name: "references to negative ids", text: `[{"id":-4,"to":-7},{"id":-2,"to":-4}]`, options: refs("to"),
			commands: `assert @"-2".to == @"-4"; spawn to(@"-2")`, want: `[{"id":-4,"to":-7},{"id":-2,"to":-4},{"id":-8,"to":-2}]`,
		},
		{
			name: "a negative id changes group", text: `{"orcs":[{"id":-4},{"id":2}],"bats":[{"id":3}]}`,
			commands: `remove orcs from @"-4"; add bats to @"-4"; spawn orcs`, want: `{"orcs":[{"id":2},{"id":5}],"bats":[{"id":3},{"id":-4}]}`,
		},
		{name: "no name among UUIDs", text: uuids, commands: "spawn", refusal: "its ids are UUIDs"},
		{name: "text among UUIDs", text: uuids, commands: "spawn @bob", refusal: "its ids are UUIDs"},
		{name: "a UUID", text: uuids, commands: `spawn @"` + newUUID + `"`, want: strings.Replace(uuids, "]", `,{"id":"`+newUUID+`"}]`, 1)},
	} {
		c.check(t)
	}
}

func TestDoubtsAreReported(t *testing.T) {
	const player = `{"player":{"hp":30,"pos":{"x":1}},"orcs":[{"hp":4,"pos":{"x":3}}]}`
	for _, c := range []saveCase{
		{name: "a player with no id", text: player, message: "give --entities /orcs --entities /player"},
		{name: "the flags for that player", text: player, options: entitiesAt("/orcs", "/player"), commands: "assert sum(hp) == 34 && count(player) == 1"},
		{
			name: "timestamps are not packed ids", text: `[{"id":1700900000000,"target":null},{"id":1700900000016}]`,
			commands: "assert count(target) == 0", message: `"target" is always null`,
		},
		{name: "rows that move up", text: `[{"to":1},{"to":0}]`, commands: "despawn @1", want: `[{"to":0}]`, message: "reference by position"},
		{
			name: "an id beside the entities", text: `{"entities":[{"id":1},{"id":3}],"playerId":3}`, commands: "despawn @3",
			want: `{"entities":[{"id":1}],"playerId":3}`, message: `"playerId" is still 3`,
		},
		{
			name: "a count beside the entities", text: `{"entities":[{"id":1}],"entityCount":1}`, commands: "spawn",
			want: `{"entities":[{"id":1},{"id":2}],"entityCount":1}`, message: `"entityCount" is still 1`,
		},
		{
			name: "a counter of negative ids", text: `{"entities":[{"id":-1}],"nextId":-2}`, commands: "spawn",
			want: `{"entities":[{"id":-1},{"id":-2}],"nextId":-2}`, message: `"nextId" is still -2`,
		},
	} {
		c.check(t)
	}
}

func TestReferencesNeedIDs(t *testing.T) {
	for text, want := range map[string]string{
		`[{"to":1},{"to":0}]`:     "references by position are not read",
		`[{"uuid":"a","to":"a"}]`: "give --id uuid",
	} {
		_, err := savefile.LoadFile((*core.World)(world.New()), create(t, text), refs("to"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", text, err, want)
		}
	}
}
