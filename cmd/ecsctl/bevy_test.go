package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ecsctl/ecsctl/internal/testutil/bevytest"
)

func TestBevyScripts(t *testing.T) {
	game := bevytest.Start(t, "", 200)
	testscript.Run(t, scriptParams("testdata/bevy", game.Address))
}

func TestBevyPluginScripts(t *testing.T) {
	game := bevytest.StartWithPlugin(t, "arena", 200)
	testscript.Run(t, scriptParams("testdata/bevy_plugin", game.Address))
}
