package docs_test

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^ *```.*?^ *```$")
	codeSpan    = regexp.MustCompile("`[^`]*`")
	// inlineLink captures the destination of a link or an image.
	inlineLink = regexp.MustCompile(`\]\(([^)\s]+)[^)]*\)`)
	heading    = regexp.MustCompile(`(?m)^#{1,6} +(.*?) *$`)
	// punctuation matches the characters that GitHub leaves out of a heading's anchor.
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

// foreignFolders hold files that other tools fetch or build.
var foreignFolders = []string{".git", "node_modules", "target"}

func TestLinksResolve(t *testing.T) {
	for _, problem := range brokenLinks(t, os.DirFS("..")) {
		t.Error(problem)
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	project := fstest.MapFS{
		"README.md": {Data: []byte(
			"[good](docs/a.md#the-why-command) [second](docs/a.md#limits-1) [web](https://example.com/x.md)\n" +
				"[no file](docs/b.md) [only in code](docs/a.md#comment) `f[T](x)`\n",
		)},
		"docs/a.md": {Data: []byte(
			"# The `why` command\n## Limits\n## Limits\n```sh\n# comment\nf[T](x)\n```\n" +
				"[up](../README.md) [here](#limits) [no heading](#gone)\n",
		)},
	}
	want := []string{
		"README.md: link to docs/b.md: no such file",
		"README.md: link to docs/a.md#comment: no such heading",
		"docs/a.md: link to #gone: no such heading",
	}
	if got := brokenLinks(t, project); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// brokenLinks describes each relative link in the project's Markdown files that leads nowhere.
func brokenLinks(t *testing.T, project fs.FS) []string {
	t.Helper()
	var problems []string
	for _, page := range markdownFiles(t, project) {
		text := codeSpan.ReplaceAllString(readProse(t, project, page), "")
		for _, match := range inlineLink.FindAllStringSubmatch(text, -1) {
			if problem := checkLink(t, project, page, match[1]); problem != "" {
				problems = append(problems, fmt.Sprintf("%s: link to %s: %s", page, match[1], problem))
			}
		}
	}
	return problems
}

// checkLink returns what is wrong with a link on a page, or "" if the link resolves or is not relative.
func checkLink(t *testing.T, project fs.FS, page, destination string) string {
	t.Helper()
	link, err := url.Parse(destination)
	if err != nil {
		return err.Error()
	}
	if link.IsAbs() {
		return ""
	}
	target := page
	if link.Path != "" {
		target = path.Join(path.Dir(page), link.Path)
	}
	if _, err := fs.Stat(project, target); err != nil {
		return "no such file"
	}
	if link.Fragment == "" || path.Ext(target) != ".md" {
		return ""
	}
	if !slices.Contains(anchors(readProse(t, project, target)), link.Fragment) {
		return "no such heading"
	}
	return ""
}

// anchors returns the anchor that GitHub gives each heading. A repeated heading gets a number.
func anchors(text string) []string {
	var all []string
	seen := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		title := inlineLink.ReplaceAllString(match[1], "")
		title = punctuation.ReplaceAllString(strings.ToLower(title), "")
		anchor := strings.ReplaceAll(title, " ", "-")
		repeats := seen[anchor]
		seen[anchor]++
		if repeats > 0 {
			anchor = fmt.Sprintf("%s-%d", anchor, repeats)
		}
		all = append(all, anchor)
	}
	return all
}

// readProse returns the text of a page without its fenced code blocks.
func readProse(t *testing.T, project fs.FS, page string) string {
	t.Helper()
	data, err := fs.ReadFile(project, page)
	if err != nil {
		t.Fatal(err)
	}
	return fencedBlock.ReplaceAllString(string(data), "")
}

// markdownFiles returns the paths of the project's own Markdown files.
func markdownFiles(t *testing.T, project fs.FS) []string {
	t.Helper()
	var pages []string
	err := fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && slices.Contains(foreignFolders, entry.Name()) {
			return fs.SkipDir
		}
		if path.Ext(name) == ".md" {
			pages = append(pages, name)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if len(pages) == 0 {
		t.Fatal("the project has no Markdown files")
	}
	return pages
}
