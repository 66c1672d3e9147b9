package ui

import (
	"os"
	"runtime"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/term"
)

// terminalInput is a terminal whose input has replacementStandIn in place of U+FFFD. Bubble Tea takes
// that character for a decoding error, and drops it even from a paste.
type terminalInput struct {
	*os.File
	previous [2]byte // the last two bytes that were read
}

// Read changes only the last byte of the character, so it works if the character spans two reads.
func (in *terminalInput) Read(p []byte) (int, error) {
	n, err := in.File.Read(p)
	for i, b := range p[:n] {
		if in.previous == [2]byte{0xEF, 0xBF} && b == 0xBD {
			p[i] = 0xBE
		}
		in.previous = [2]byte{in.previous[1], b}
	}
	return n, err
}

// ReadsStdin reports whether [Show] reads the terminal on standard input through a filter. A program
// that takes over the terminal must then be given standard input itself.
func ReadsStdin() bool { return runtime.GOOS != "windows" && term.IsTerminal(os.Stdin.Fd()) }

// programOptions returns the given options, and the one for the filtered input where that applies.
func programOptions(options ...tea.ProgramOption) []tea.ProgramOption {
	if ReadsStdin() {
		options = append(options, tea.WithInput(&terminalInput{File: os.Stdin}))
	}
	return options
}
