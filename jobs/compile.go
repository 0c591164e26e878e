package jobs

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/settings"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/catalog"
	"github.com/tidemark/tidemark/runtime/graph"
	"github.com/tidemark/tidemark/runtime/keys"
)

// jobSettings is the top level of a job file, but for its operators.
type jobSettings struct {
	Name        string             `setting:"name" doc:"The job's name; by default its file's, without the extension."`
	Parallelism int                `setting:"parallelism" doc:"How many instances each operator has, unless it sets its own."`
	Checkpoint  checkpointSettings `setting:"checkpoint" doc:"How often, and where, the job saves its state."`
	MemoryLimit *byteSize          `setting:"memory_limit" doc:"The most memory that the job's state may take on all nodes together, such as 2GB. Past it, state goes to disk."`
}

type checkpointSettings struct {
	Interval time.Duration `setting:"interval,shorthand" doc:"The time between checkpoints."`
	Path     string        `setting:"path" doc:"The folder or s3:// URL that holds them."`
	Keep     int           `setting:"keep" doc:"How many complete checkpoints stay."`
}

// TopLevel returns a struct of a job file's settings, but for its operators.
func TopLevel() *jobSettings { return &jobSettings{} }

// compiler holds one call of Compile.
type compiler struct {
	Definition
	registry *catalog.Recorder
	document *document.Document
	// script is nil for a job file.
	script   *pb.ScriptPlan
	problems []document.Problem

	job jobSettings
	// steps are in file order, and planned in the order of the graph.
	steps, planned []*step
	byID           map[string]*step
	// miswired is set once a fault hides who reads what, after which an output
	// that seems unread may not be.
	miswired bool
}

// Compile validates a job, and reports every independent fault in file order.
// It touches nothing outside the process, and equal definitions give equal graphs.
func Compile(d Definition, registry *catalog.Registry) (*graph.Graph, error) {
	if d.Parallelism > keys.Groups {
		return nil, parallelismError(d.Parallelism)
	}
	c := &compiler{Definition: d, registry: &catalog.Recorder{Registry: registry}, byID: map[string]*step{}}
	if d.IsScript() {
		return c.compileScript()
	}
	var err error
	if c.document, err = document.Parse(d.File, d.Text, d.Env); err != nil {
		return nil, err
	}
	return c.compile()
}

func (c *compiler) compile() (*graph.Graph, error) {
	if list := c.readTopLevel(); list != nil {
		c.readSteps(list)
		if c.checkHasSource(list) {
			c.planSteps()
			c.checkGraph(list)
		}
	}
	if len(c.problems) > 0 {
		return nil, c.document.Report(c.problems...)
	}
	return c.graph(), nil
}

func (c *compiler) fail(node *document.Node, format string, args ...any) {
	c.problems = append(c.problems, node.Errorf(format, args...))
}

func parallelismError(parallelism int) error {
	return fmt.Errorf("parallelism %d is out of range; use 1 to %d", parallelism, keys.Groups)
}

// readTopLevel returns the list of operators, or nil if it has reported that there is none.
func (c *compiler) readTopLevel() *document.Node {
	root := c.document.Root
	if !c.expect(root, document.Mapping, `a job file is a mapping; start it with "operators:" and list them below`) {
		return nil
	}
	c.job = jobSettings{
		Name:        c.defaultName(),
		Parallelism: 1,
		Checkpoint:  checkpointSettings{Interval: 10 * time.Second, Keep: 2},
	}
	// Keys that start with x- are a home for anchors.
	own := *root
	own.Entries = slices.DeleteFunc(slices.Clone(root.Entries), func(e document.Entry) bool { return strings.HasPrefix(e.Key.Text, "x-") })
	c.problems = settings.DecodeRest(&own, &c.job, "operators")
	c.checkJobSettings()

	list := root.Get("operators")
	if list == nil {
		if !hasMisspelling(root, "operators") {
			c.fail(root, `the job has no operators; add "operators:" and list them below, from a source to a sink`)
		}
		return nil
	}
	if !c.expect(list, document.List, `operators must be a list; start each operator with "- id: NAME"`) {
		return nil
	}
	return list
}

func (c *compiler) defaultName() string {
	base := filepath.Base(c.File)
	return strings.TrimSuffix(base, filepath.Ext(base))
}

func (c *compiler) expect(node *document.Node, kind document.Kind, otherwise string) bool {
	switch node.Kind {
	case kind:
		return true
	case document.Invalid:
		c.fail(node, "%w", node.Err)
	default:
		c.fail(node, "%s", otherwise)
	}
	return false
}

func (c *compiler) checkJobSettings() {
	root, job := c.document.Root, &c.job
	if strings.TrimSpace(job.Name) == "" && root.Get("name") != nil {
		c.fail(root.Get("name"), "the name is empty; give one, or remove it to use the file's")
	}
	if job.Parallelism < 1 || job.Parallelism > keys.Groups {
		c.fail(root.Nearest("parallelism"), "%w", parallelismError(job.Parallelism))
	}
	if c.Parallelism > 0 {
		job.Parallelism = c.Parallelism
	}
	if job.Checkpoint.Interval <= 0 {
		c.fail(root.Nearest("checkpoint", "interval"), "the checkpoint interval must be above zero; use a duration such as 10s")
	}
	if job.Checkpoint.Keep < 1 {
		c.fail(root.Nearest("checkpoint", "keep"), "a job needs its latest checkpoint, so keep must be 1 or more; the default is 2")
	}
	switch scheme, rest, isURL := strings.Cut(job.Checkpoint.Path, "://"); {
	case isURL && (scheme != "s3" || rest == "" || rest[0] == '/'):
		c.fail(root.Nearest("checkpoint", "path"), "checkpoints cannot be kept at this URL; give a folder or s3://BUCKET/PREFIX")
	case !isURL && job.Checkpoint.Path != "":
		job.Checkpoint.Path = (&operator.Planner{Dir: c.Dir}).Path(job.Checkpoint.Path)
	}
}

func (c *compiler) graph() *graph.Graph {
	g := &graph.Graph{Name: c.job.Name, Dir: c.Dir, Needs: c.registry.Found, Checkpoint: graph.Checkpointing(c.job.Checkpoint)}
	if c.job.MemoryLimit != nil {
		g.MemoryLimit = c.job.MemoryLimit.bytes
	}
	concealer := c.document.Concealer()
	for _, s := range c.planned {
		node := &graph.Node{ID: s.id, Type: s.definition.Type, Parallelism: s.parallelism, Plan: s.plan, Concealer: concealer}
		node.Locate = locator(c.document, node, s.node)
		if s.single() {
			node.Parallelism = 1
		} else if node.Parallelism == 0 {
			node.Parallelism = c.job.Parallelism
		}
		for _, l := range s.links {
			node.Inputs = append(node.Inputs, graph.Edge{From: l.from.position, Output: l.output, Input: l.input})
		}
		if c.script != nil {
			node.Origin = c.originOf(s, node, g)
		}
		g.Nodes = append(g.Nodes, node)
	}
	if c.Trace {
		addTrace(g)
	}
	return g
}
