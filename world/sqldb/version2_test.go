package sqldb

import (
	"os"
	"path/filepath"
	"testing"
)

// The file version2.db holds the world of version2.json. Every release must open it, so it is
// never regenerated.
func TestVersion2OpensForGood(t *testing.T) {
	data, err := os.ReadFile("testdata/version2.db")
	must(t, err)
	path := filepath.Join(t.TempDir(), "world.db")
	must(t, os.WriteFile(path, data, 0o600))
	wantEqual(t, "the stored world", stored(t, path), samples(t)["version2.json"])

	c := attach(t, create(t, path).World())
	c.do("spawn like hawk; call hurt(spawned); assert spawned.health == {hp: 1, max: 9} && weak(spawned)")
	c.do("prefab bird health{hp: 4}; assert @red.health.hp == 4")
	c.do("drop prefab hawk; drop prefab bird; drop proc hurt; drop fn weak")
	wantEqual(t, "the version without definitions", querySQL(t, path, "SELECT version FROM ecsctl_world"), "1")
}
