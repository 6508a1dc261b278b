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
	fence       = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)[^)]*\)`)
	heading     = regexp.MustCompile(`(?m)^#+ +(.+)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestLinksResolve(t *testing.T) {
	root := os.DirFS("..")
	pages := []string{"README.md"}
	err := fs.WalkDir(root, "docs", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".md" {
			pages = append(pages, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range pages {
		targets, err := dangling(root, page)
		if err != nil {
			t.Error(err)
		}
		for _, target := range targets {
			t.Errorf("%s links to %s, which is not there", page, target)
		}
	}
}

func TestDanglingLinksAreFound(t *testing.T) {
	root := fstest.MapFS{
		"b.md": {Data: []byte("# The `a.b` key\r\n## Twice\n## Twice\n```sh\n# comment\n```\n")},
		"docs/a.md": {Data: []byte("# Top\n[1](#top) [`2`](../b.md#the-ab-key) [3](../b.md#twice-1) [4](https://example.com/x) `[5](code.md)`\n" +
			"[6](gone.md) ![7](gone.png) [8](#gone) [9](../b.md#comment) [10](../../b.md)")},
	}
	want := []string{"gone.md", "gone.png", "#gone", "../b.md#comment", "../../b.md"}
	if got, err := dangling(root, "docs/a.md"); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

// dangling returns a page's relative links that lead to no file, or to no heading of a page.
func dangling(root fs.FS, page string) (targets []string, err error) {
	text, err := prose(root, page)
	for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(text, ""), -1) {
		if !resolves(root, page, match[1]) {
			targets = append(targets, match[1])
		}
	}
	return targets, err
}

func resolves(root fs.FS, page, target string) bool {
	u, err := url.Parse(target)
	if err != nil || u.IsAbs() {
		return err == nil
	}
	if u.Path != "" {
		page = path.Join(path.Dir(page), u.Path)
	}
	if u.Fragment == "" || path.Ext(page) != ".md" {
		_, err := fs.Stat(root, page)
		return err == nil
	}
	text, err := prose(root, page)
	return err == nil && slices.Contains(anchors(text), u.Fragment)
}

// prose returns a page without its fenced code.
func prose(root fs.FS, page string) (string, error) {
	data, err := fs.ReadFile(root, page)
	return fence.ReplaceAllString(string(data), ""), err
}

// anchors names a page's headings as GitHub does.
func anchors(text string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		base := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(strings.TrimSpace(match[1])), ""), " ", "-")
		name := base
		for n := 1; slices.Contains(names, name); n++ {
			name = fmt.Sprint(base, "-", n)
		}
		names = append(names, name)
	}
	return names
}
