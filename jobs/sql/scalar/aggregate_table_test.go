package scalar

import (
	"os"
	"strings"
	"testing"
)

func TestTheManualListsTheAggregates(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/sql-functions.md")
	if err != nil {
		t.Fatal(err)
	}
	var table strings.Builder
	for _, entry := range aggregateTable() {
		table.WriteString("| `" + strings.ReplaceAll(entry.usage, "; ", "`, `") + "` | " + entry.doc + " |\n")
	}
	if !strings.Contains(string(manual), " |\n"+table.String()+"\n") {
		t.Errorf("docs/sql-functions.md lacks this table:\n%s", &table)
	}
}
