package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ecsctl/ecsctl/internal/testutil/bevytest"
)

func TestBevyAddress(t *testing.T) {
	t.Setenv(bevyVariable, "box:7")
	for name, want := range map[string]string{
		"bevy://": "box:7", "bevy://:9": "127.0.0.1:9", "bevy://deck": "deck:15702", "bevy://deck:9/": "deck:9",
		"bevy://[::1]": "[::1]:15702", "bevy://[::1]:9": "[::1]:9",
		"bevy://::1": "", "bevy://deck:0": "", "bevy://deck:65536": "", "bevy://deck/path": "", "bevy://me@deck:9": "",
	} {
		if got, err := bevyAddress(name); got != want || (err != nil) != (want == "") {
			t.Errorf("%s is %q, %v; want %q", name, got, err, want)
		}
	}
}

func TestBevyScripts(t *testing.T) {
	testscript.Run(t, scripts("testdata/bevy", bevytest.Start(t, "", 200).Address))
}
