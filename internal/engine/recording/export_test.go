package recording

import "testing"

// UseCloseKeyframes gives even a small recording many keyframes, until the test ends.
func UseCloseKeyframes(tb testing.TB) {
	usual := minKeyframeSpacing
	minKeyframeSpacing = 2 << 10
	tb.Cleanup(func() { minKeyframeSpacing = usual })
}
