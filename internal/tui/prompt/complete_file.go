package prompt

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/repl"
)

// completeFile completes a file name, and reports whether the text before the cursor ends in one.
// The files are on the client's machine, so the connection cannot complete them.
func completeFile(before string) (completion repl.Completion, ok bool) {
	argument, ok := fileArgument(before)
	if !ok {
		return completion, false
	}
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

// fileArgument returns the file name that text ends in, if that name belongs to a source, save or
// export command. The name may be empty, quoted or unfinished.
func fileArgument(text string) (argument string, ok bool) {
	var statement []syntax.Token
	for _, token := range syntax.Scan(text) {
		if endsStatement(token) || token.Is("{") {
			statement = nil
			continue
		}
		statement = append(statement, token)
		if !expectsFile(statement) {
			continue
		}
		// A bare path is not made of tokens, so the name is cut from the text, as the parser does.
		rest := text[token.To:]
		name := strings.TrimLeft(rest, " \t")
		if name != rest && isOneFileName(name) {
			return name, true
		}
	}
	return "", false
}

// expectsFile reports whether a file name comes next, after the given start of a statement.
func expectsFile(statement []syntax.Token) bool {
	command := statement[0]
	if len(statement) == 1 {
		return command.Is("source") || command.Is("save")
	}
	return command.Is("export") && statement[len(statement)-1].Is("to")
}

// isOneFileName reports whether text is a bare or double-quoted file name, with nothing after it.
func isOneFileName(text string) bool {
	if strings.HasPrefix(text, `"`) {
		return syntax.Scan(text)[0].To == len(text)
	}
	return !strings.ContainsAny(text, " \t\r\n;\"(")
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
