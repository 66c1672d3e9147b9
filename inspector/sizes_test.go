package inspector

import (
	"fmt"
	"image"
	"testing"
)

// screenSizes lists a small and a large terminal.
var screenSizes = []image.Point{{X: 80, Y: 24}, {X: 160, Y: 48}}

// forEachSize runs a subtest for each of screenSizes.
func forEachSize(t *testing.T, test func(t *testing.T, size image.Point)) {
	for _, size := range screenSizes {
		t.Run(fmt.Sprintf("%dx%d", size.X, size.Y), func(t *testing.T) { test(t, size) })
	}
}

// atBothSizes runs a test for each of screenSizes. open starts the inspector at that size.
func atBothSizes(t *testing.T, test func(t *testing.T, open func(script string) *journey)) {
	forEachSize(t, func(t *testing.T, size image.Point) {
		test(t, func(script string) *journey { return start(t, script).resize(size.X, size.Y) })
	})
}
