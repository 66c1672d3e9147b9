package host_test

import (
	"maps"
	"testing"

	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world/host"
)

func TestOnlyComponentsWithoutPointersHaveASize(t *testing.T) {
	tags := map[int]struct{}{1: {}}
	health := map[int]vitals{1: {}, 2: {}}
	labels := map[int]string{1: "rat"}
	p := attachToMaps(t, map[int]string{1: "rat", 2: "orc"},
		host.Map("asleep", &tags), host.Map("health", &health), host.Map("label", &labels))

	got := map[any]any{}
	for _, row := range p.exec("components")[0].(repl.Rows).Rows {
		got[row[0]] = row[len(row)-1]
	}
	if want := map[any]any{"asleep": int64(0), "health": int64(16), "label": nil}; !maps.Equal(got, want) {
		t.Errorf("the sizes are %v, want %v", got, want)
	}
}
