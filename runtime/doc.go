// Package runtime holds how one operator instance runs and is saved: its task, the job's
// graph, keys, the encoding of batches, the state store and checkpoints. It is not part of the stable API.
//
// It may import internal, proto, and the packages batch, eventtime, operator and expression.
package runtime
