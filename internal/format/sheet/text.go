package sheet

import "strings"

// Text returns a cell that a spreadsheet shows as text. Text that starts like a formula gets a
// leading apostrophe.
func Text(text string) string {
	trimmed := strings.TrimLeft(text, " \t\r\n")
	if trimmed != "" && strings.ContainsRune("=+-@", rune(trimmed[0])) {
		return "'" + text
	}
	return text
}
