// Package stored has the form in which a script's plan is kept with its state, and sent to the nodes that run it.
package stored

import (
	"crypto/sha256"
	"regexp"
	"slices"

	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql"
	"github.com/tidemark/tidemark/proto/pb"
)

// kinds is indexed by pb.PlanValue_Kind.
var kinds = []document.Kind{document.Null, document.Scalar, document.List, document.Mapping}

// Encode takes a plan, and the passwords that were found in its script.
func Encode(plan sql.Plan, passwords []string) *pb.ScriptPlan {
	encoded := &pb.ScriptPlan{Answers: []byte(plan.Printed)}
	if plan.Job != nil {
		encoded.Job = encodeTree(plan.Job)
	}
	for _, o := range plan.Operators {
		planned := &pb.PlannedOperator{Does: []byte(o.Does), Keeps: []byte(o.Keeps), FreedBy: []byte(o.FreedBy), Table: []byte(o.Table)}
		for _, id := range append([]string{o.ID}, o.Aliases...) {
			planned.Names = append(planned.Names, nameOf(id, o.Digest))
		}
		encoded.Operators = append(encoded.Operators, planned)
	}
	for _, password := range passwords {
		encoded.Passwords = append(encoded.Passwords, []byte(password))
	}
	return encoded
}

// numbering is what tells apart the operators of statements that write the same table, or that print.
var numbering = regexp.MustCompile(`-\d+\b|^select\d*\b`)

func nameOf(id, query string) *pb.OperatorName {
	const digestBytes = 16
	digest := sha256.Sum256([]byte(numbering.ReplaceAllString(id, "") + " " + query))
	return &pb.OperatorName{Id: id, Digest: digest[:digestBytes]}
}

func encodeTree(n *document.Node) *pb.PlanValue {
	value := &pb.PlanValue{Kind: pb.PlanValue_Kind(slices.Index(kinds, n.Kind)), Offset: uint32(n.Offset), Text: []byte(n.Text)}
	for _, call := range n.Calls {
		value.Calls = append(value.Calls, &pb.PlanCall{Digest: call.Digest, Offset: uint32(call.Offset)})
	}
	for _, item := range n.Items {
		value.Items = append(value.Items, encodeTree(item))
	}
	for _, entry := range n.Entries {
		value.Items = append(value.Items, encodeTree(entry.Key), encodeTree(entry.Value))
	}
	return value
}

// Tree returns a plan's job as a job file's tree.
func Tree(value *pb.PlanValue) *document.Node {
	n, items := &document.Node{Offset: int(value.GetOffset()), Text: string(value.GetText())}, value.GetItems()
	if kind := int(value.GetKind()); kind < 0 || kind >= len(kinds) {
		n.Kind, n.Err = document.Invalid, errUnreadable
	} else {
		n.Kind = kinds[kind]
	}
	for _, call := range value.GetCalls() {
		n.Calls = append(n.Calls, document.Call{Digest: call.GetDigest(), Offset: int(call.GetOffset())})
	}
	for ; n.Kind == document.List && len(items) > 0; items = items[1:] {
		n.Items = append(n.Items, Tree(items[0]))
	}
	for ; n.Kind == document.Mapping && len(items) > 1; items = items[2:] {
		n.Entries = append(n.Entries, document.Entry{Key: Tree(items[0]), Value: Tree(items[1])})
	}
	return n
}
