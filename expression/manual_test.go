package expression_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/expression/kernel"
)

var update = flag.Bool("update", false, "write the manual's list of functions from the table")

func TestTheManualListsTheTable(t *testing.T) {
	checkList(t, "../docs/expressions.md", kernel.Topics())
	checkList(t, "../docs/sql-functions.md", kernel.SQLTopics())
}

func checkList(t *testing.T, path string, topics []kernel.Topic) {
	var list strings.Builder
	for _, topic := range topics {
		fmt.Fprintf(&list, "\n### %s\n\n| Written | Gives |\n| --- | --- |\n", topic.Title)
		for _, entry := range topic.Entries {
			if entry.Usage != "" {
				fmt.Fprintf(&list, "| `%s` | %s |\n", strings.ReplaceAll(entry.Usage, "; ", "`, `"), entry.Doc)
			}
		}
	}
	page := string(must(os.ReadFile(path)))
	marks := regexp.MustCompile(`(?m)^<!--.*-->\n`).FindAllStringIndex(page, -1)
	if len(marks) != 2 {
		t.Fatalf("%s has %d comments, want one at each end of the list", path, len(marks))
	}
	switch current := page[:marks[0][1]] + list.String() + "\n" + page[marks[1][0]:]; {
	case *update:
		if err := os.WriteFile(path, []byte(current), 0o644); err != nil {
			t.Fatal(err)
		}
	case page != current:
		t.Errorf("%s is out of date; run this test with -update", path)
	}
}
