package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tidemark/tidemark/proto/pb"
)

// printable keeps users' text from breaking a table or steering the terminal.
func printable(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}

func printTable(rows [][]string) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = printable(cell)
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	// As with any other message for people, a failed write has nowhere to go.
	_ = table.Flush()
}

func moment(t *timestamppb.Timestamp) string {
	if t == nil {
		return "-"
	}
	return t.AsTime().Truncate(time.Millisecond).Format(time.RFC3339Nano)
}

func size(bytes float64) string { return humanize.Bytes(uint64(bytes)) }

func printJobs(jobs []*pb.Job) {
	rows := [][]string{{"ID", "NAME", "STATE", "READ", "LATE", "SKIPPED", "WRITTEN", "SUBMITTED"}}
	for _, job := range jobs {
		rows = append(rows, []string{
			job.GetId(), job.GetName(), job.GetState(),
			count(job.GetRead()), count(job.GetLate()), count(job.GetSkipped()), count(job.GetWritten()), moment(job.GetSubmitted()),
		})
	}
	printTable(rows)
}

func printNodes(nodes []*pb.Node) {
	rows := [][]string{{"NAME", "STATE", "ROLE", "INSTANCES", "PID", "GOSSIP", "DATA", "VERSION", "EXTENSIONS"}}
	for _, node := range nodes {
		var roles []string
		if node.GetCoordinator() {
			roles = append(roles, "coordinator")
		}
		if node.GetWorker() {
			roles = append(roles, "worker")
		}
		rows = append(rows, []string{
			node.GetName(), node.GetState(), strings.Join(roles, ","), fmt.Sprint(node.GetInstances()), fmt.Sprint(node.GetPid()),
			node.GetGossipAddress(), node.GetDataAddress(), node.GetVersion(), cmp.Or(strings.Join(node.GetExtensions(), ", "), "-"),
		})
	}
	printTable(rows)
}

func printStatus(job *pb.Job) {
	fmt.Printf("%s is %s, in attempt %d: %s\n", job.GetId(), job.GetState(), job.GetAttempt(), totals(job))
	if job.GetMessage() != "" {
		fmt.Println(job.GetMessage())
	}
	if c := job.GetCheckpoint(); c != nil {
		fmt.Printf("checkpoint %d, %s (%s new), taken at %s: %s\n", c.GetNumber(), size(c.GetBytes()), size(c.GetNewBytes()), moment(c.GetTaken()), c.GetLocation())
	}
	for _, restart := range job.GetRestarts() {
		fmt.Printf("restarted at %s: %s\n", moment(restart.GetTime()), restart.GetCause())
	}
	printWarnings(os.Stdout, job)
	rows := [][]string{{"OPERATOR", "TYPE", "INSTANCES", "WATERMARK", "MEMORY", "DISK", "STATE", "NODES"}}
	accounts := [][]string{{"OPERATOR", "IN", "PASSED OVER", "FILTERED", "SKIPPED", "LATE", "UNASSIGNED", "DUPLICATE", "COUNTED", "OUT"}}
	for _, op := range job.GetOperators() {
		rows = append(rows, []string{
			op.GetId(), op.GetType(), fmt.Sprint(len(op.GetInstances())), moment(op.GetWatermark()), size(op.GetStateBytes()), size(op.GetDiskBytes()),
			distinct(op, (*pb.InstanceStatus).GetState), distinct(op, (*pb.InstanceStatus).GetNode),
		})
		accounts = append(accounts, []string{
			op.GetId(), count(op.GetRowsIn()), count(op.GetPassedOver()), count(op.GetFiltered()), count(op.GetSkipped()), count(op.GetLate()),
			count(op.GetUnassigned()), count(op.GetDuplicate()), count(op.GetCounted()), count(op.GetRowsOut()),
		})
	}
	fmt.Println()
	printTable(rows)
	fmt.Println()
	printTable(accounts)
}

func distinct(op *pb.OperatorStatus, of func(*pb.InstanceStatus) string) string {
	var values []string
	for _, instance := range op.GetInstances() {
		values = append(values, of(instance))
	}
	slices.Sort(values)
	return strings.Join(slices.Compact(values), ",")
}

// printAccounts says where the rows went, for each operator that did not simply pass them on.
func printAccounts(w io.Writer, job *pb.Job) {
	for _, op := range job.GetOperators() {
		if op.GetCounted() == op.GetRowsIn() && (op.GetRowsOut() == op.GetRowsIn() || op.GetRowsOut() == 0) {
			continue
		}
		var terms []string
		for _, term := range []struct {
			rows float64
			what string
		}{
			{op.GetPassedOver(), "passed over"}, {op.GetFiltered(), "filtered"}, {op.GetSkipped(), "skipped"}, {op.GetLate(), "late"},
			{op.GetUnassigned(), "in no window"}, {op.GetDuplicate(), "dropped as duplicates"},
		} {
			if term.rows > 0 {
				terms = append(terms, count(term.rows)+" "+term.what)
			}
		}
		terms = append(terms, count(op.GetCounted())+" counted")
		fmt.Fprintf(w, "  %s: %s = %s in; %s out\n", op.GetId(), strings.Join(terms, " + "), count(op.GetRowsIn()), count(op.GetRowsOut()))
	}
}

func printWarnings(w io.Writer, job *pb.Job) {
	for _, warning := range job.GetWarnings() {
		fmt.Fprintln(w, "warning:", printable(warning))
	}
}
