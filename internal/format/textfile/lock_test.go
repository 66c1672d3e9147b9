package textfile

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
)

func TestOnlyOneOfConcurrentRewritesSucceeds(t *testing.T) {
	path := filepath.Join(t.TempDir(), "world.json")
	for range 20 {
		if err := Replace(path, Text("old")); err != nil {
			t.Fatal(err)
		}
		var writers, opened sync.WaitGroup
		var succeeded atomic.Int32
		opened.Add(1)
		for range 8 {
			f, err := Describe(path)
			if err != nil {
				t.Fatal(err)
			}
			writers.Go(func() {
				opened.Wait()
				if err := f.Rewrite(Text("new"), false); err == nil {
					succeeded.Add(1)
				} else if !errors.Is(err, ErrChanged) {
					t.Error(err)
				}
			})
		}
		opened.Done()
		writers.Wait()
		if n := succeeded.Load(); n != 1 {
			t.Fatalf("%d writers replaced the same old content", n)
		}
	}
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 {
		t.Errorf("the folder holds %v", files)
	}
}
