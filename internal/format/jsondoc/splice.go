package jsondoc

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
)

// Splice replaces the bytes in the range [From, To) with Text.
type Splice struct {
	From, To uint32
	Text     string
}

// ApplySplices sorts the splices, and returns a function that writes text with them applied. It fails
// if a splice would remove a comment. comments holds the offset of each comment, in order.
func ApplySplices(text []byte, splices []Splice, comments []int) (func(io.Writer) error, error) {
	slices.SortStableFunc(splices, func(a, b Splice) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
	})
	for i, s := range splices {
		if i > 0 && s.From < splices[i-1].To {
			return nil, fmt.Errorf("two edits overlap on line %d, which is a bug in ecsctl", ErrorAt(text, int(s.From), "").Line)
		}
		if comment, ok := firstComment(comments, s.From, s.To); ok {
			return nil, fmt.Errorf("the comment on line %d would be lost", ErrorAt(text, comment, "").Line)
		}
	}
	return func(out io.Writer) error { return writeSpliced(out, text, splices) }, nil
}

// writeSpliced writes text with sorted splices applied.
func writeSpliced(out io.Writer, text []byte, splices []Splice) error {
	buffered := bufio.NewWriter(out) // The writer keeps its first error, and Flush returns it.
	var done uint32
	for _, s := range splices {
		_, _ = buffered.Write(text[done:s.From])
		_, _ = buffered.WriteString(s.Text)
		done = s.To
	}
	_, _ = buffered.Write(text[done:])
	return buffered.Flush()
}

// firstComment returns the offset of the first comment that starts in the range [from, to).
func firstComment(comments []int, from, to uint32) (offset int, ok bool) {
	i, _ := slices.BinarySearch(comments, int(from))
	if i == len(comments) || comments[i] >= int(to) {
		return 0, false
	}
	return comments[i], true
}
