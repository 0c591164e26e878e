package cli

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/runtime/catalog"
	"github.com/tidemark/tidemark/runtime/graph"
)

func graphCommand(registry *catalog.Registry) *cobra.Command {
	return &cobra.Command{
		Use: "graph JOB", Short: "Print a job's operators and what connects them, as a Mermaid flowchart", Args: needs("a job file", 0),
		Example: "  tidemark graph job.yaml\n  tidemark graph job.yaml > job.mmd",
		RunE: func(_ *cobra.Command, args []string) error {
			g, err := compileFile(args[0], registry)
			if err == nil {
				_, err = fmt.Print(mermaid(g, registry))
			}
			return err
		},
	}
}

// mermaid numbers the nodes, since an id such as end or a--b means something to Mermaid.
func mermaid(g *graph.Graph, registry *catalog.Registry) string {
	var chart strings.Builder
	chart.WriteString("flowchart LR\n")
	for position, node := range g.Nodes {
		outline := `["%s"]`
		if node.Plan.Source != nil {
			outline = `(["%s"])`
		} else if len(node.Plan.Outputs) == 0 {
			outline = `[("%s")]`
		}
		fmt.Fprintf(&chart, "  n%d%s\n", position, fmt.Sprintf(outline, mermaidLabel(node.ID, node.Type, timeRule(node))))
	}
	for position, node := range g.Nodes {
		definition, _ := catalog.Operator(registry, node.Type)
		for _, edge := range node.Inputs {
			arrow, output, input := "-->", g.Output(edge).Name, definition.Inputs[edge.Input]
			if output != "" {
				arrow = "-.->"
			}
			if input == "input" {
				input = ""
			} else if output != "" {
				output, input = output+" to "+input, ""
			}
			if label := mermaidLabel(output, input); label != "" {
				arrow += `|"` + label + `"|`
			}
			fmt.Fprintf(&chart, "  n%d %s n%d\n", edge.From, arrow, position)
		}
	}
	return chart.String()
}

// timeRule is the only setting that a chart shows. It is made of durations, so it holds no secret.
func timeRule(node *graph.Node) string {
	switch shape := node.Plan.Shape; node.Type {
	case "window", "window-join":
		return strings.TrimSuffix(shape["window"], ", offset 0s")
	case "interval-join":
		return "between " + shape["between"]
	case "temporal-join":
		if length := shape["forget_after"]; length != "never" {
			return "forget after " + length
		}
	case "over":
		return shape["frame"]
	case "dedupe":
		return "within " + shape["within"]
	case "match":
		if within := shape["within"]; within != "" {
			return "within " + within
		}
	}
	return ""
}

// mermaidLabel joins the lines that are not empty. It writes as an entity whatever
// could be markup, which an underscore can only be at the edge of a word.
func mermaidLabel(lines ...string) string {
	var label strings.Builder
	for _, line := range lines {
		if line != "" && label.Len() > 0 {
			label.WriteString("<br/>")
		}
		runes := []rune(line)
		inWord := func(i int) bool {
			return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
		}
		for i, r := range runes {
			if inWord(i) || strings.ContainsRune(" -.,/", r) || r == '_' && inWord(i-1) && inWord(i+1) {
				label.WriteRune(r)
			} else {
				fmt.Fprintf(&label, "#%d;", r)
			}
		}
	}
	return label.String()
}
