package recfile

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
)

// IsRecording reports whether the file at path begins as a recording does.
func IsRecording(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false // Reading a pipe would consume it.
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		return false
	}
	start, _ := io.ReadAll(io.LimitReader(text, 64)) // A file that is damaged later on still counts.
	return HasHeader(start)
}

// HasHeader reports whether uncompressed text begins with the header of a recording.
func HasHeader(text []byte) bool { return bytes.HasPrefix(text, []byte(`{"format":"`+formatName+`"`)) }

// CheckOverwrite returns an error if path holds something other than a recording.
func CheckOverwrite(path string) error {
	info, err := os.Stat(path)
	if err != nil || info.Size() == 0 || IsRecording(path) {
		return nil //nolint:nilerr // The write that follows reports a path that cannot be used.
	}
	return fmt.Errorf("will not overwrite %s, which is not a recording, unless forced", path)
}
