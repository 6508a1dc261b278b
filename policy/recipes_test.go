package policy_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/policy"
)

// recipeFile matches a code block whose first line is a comment that names the file.
var recipeFile = regexp.MustCompile("(?s)```(?:rego|yaml)\n# (\\S+)\n(.*?)```")

func TestRecipes(t *testing.T) {
	recipes := strings.Split(strings.ReplaceAll(string(must(os.ReadFile("../docs/recipes.md"))), "\r", ""), "\n## ")[1:]
	if len(recipes) != 10 {
		t.Fatalf("the page has %d recipes, and promises ten", len(recipes))
	}
	var together []string
	for i, recipe := range recipes {
		var files []string
		for _, block := range recipeFile.FindAllStringSubmatch(recipe, -1) {
			files = append(files, block[1], block[2])
			together = append(together, strings.Replace(block[1], "cases", fmt.Sprint(i, "cases"), 1), block[2])
		}
		title, _, _ := strings.Cut(recipe, "\n")
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			report := must(policy.Test(t.Context(), folderOf(files...)))
			if len(report.Results) < 2 || len(report.Untested) > 0 {
				t.Errorf("%d cases, which leave out %v", len(report.Results), report.Untested)
			}
			for _, result := range report.Results {
				if result.Failure != "" {
					t.Errorf("%s\n%s", result.Name, result.Failure)
				}
			}
		})
	}
	if problems := policy.Check(folderOf(together...)); problems != nil {
		t.Error(problems)
	}
}
