package prompt

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/repl"
)

// fileArgument matches text that ends in the file name of a source, save or export command, and
// captures that name, which may be quoted or unfinished.
var fileArgument = regexp.MustCompile(`(?i)(?:^|[;{\n])\s*(?:source|save|export\s[^;\n]*\bto)\s+("[^"]*"?|[^\s;"(]*)$`)

// completeFile completes a file name, and reports whether the text before the cursor ends in one.
// The files are on the client's machine, so the connection cannot complete them.
func completeFile(before string) (completion repl.Completion, ok bool) {
	match := fileArgument.FindStringSubmatch(before)
	if match == nil {
		return completion, false
	}
	argument := match[1]
	completion.Start = len(before) - len(argument)

	path, err := strconv.Unquote(argument)
	if err != nil {
		path = strings.TrimPrefix(argument, `"`)
	}
	dir, namePrefix := filepath.Split(path)

	entries, _ := os.ReadDir(filepath.Clean(expandHome(dir))) // An unreadable folder has no candidates.
	for _, entry := range entries {
		name := entry.Name()
		hidden := namePrefix == "" && name[0] == '.'
		if hidden || !strings.HasPrefix(name, namePrefix) {
			continue
		}
		if entry.IsDir() {
			name += "/"
		}
		completion.Candidates = append(completion.Candidates, quoteIfNeeded(dir+name))
	}
	return completion, true
}

// expandHome replaces the ~ of a leading ~/ with the user's home folder.
func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return home + path[1:]
	}
	return path
}

// quoteIfNeeded quotes a path that a command would not read as one bare word.
func quoteIfNeeded(path string) string {
	quoted := strconv.Quote(path)
	hasEscapes := len(quoted) > len(path)+len(`""`)
	if hasEscapes || strings.ContainsAny(path, " ;(){}'`") {
		return quoted
	}
	return path
}
