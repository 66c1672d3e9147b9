package repl

// Output is what script systems have printed lately while the world ran freely. They may print
// about ten lines a second between them, and a line says how many more were left out.
type Output struct {
	// Count is the number of lines so far.
	Count uint64 `json:"count"`
	// Lines holds the last few of them, oldest first.
	Lines []string `json:"lines"`
}

// Since returns the lines that came after the first seen ones, and the number to pass next time.
// A nil Output has no lines.
func (o *Output) Since(seen uint64) (lines []string, count uint64) {
	if o == nil {
		return nil, 0
	}
	if o.Count < seen { // The game has restarted.
		seen = 0
	}
	unseen := min(o.Count-seen, uint64(len(o.Lines)))
	return o.Lines[uint64(len(o.Lines))-unseen:], o.Count
}
