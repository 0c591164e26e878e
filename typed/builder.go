package typed

import (
	"context"
	"reflect"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/structs"
)

// Builder collects what an operator declares. It may be used only inside Build.
// Mistakes in declarations are reported when the job is validated.
type Builder struct {
	streams    []operator.Stream
	inputNames []string
	inputs     []*Input
	outputs    []*output
	states     []*keyedState
	key        batch.Schema
	keyReaders []func(key batch.Schema) error
	ordered    bool

	onStart     func(context.Context) error
	onClose     func() error
	onWatermark func(*Context) error
	faults      []error
}

func (b *Builder) fail(err error) {
	if err != nil {
		b.faults = append(b.faults, err)
	}
}

// InEventTimeOrder holds each row until the watermark has passed it, and then
// hands over rows and timers in the order of their times: a timer before rows of
// its time, and rows of one time by input and then by batch.Position. The operator
// then gives one answer however its input was ordered, split or interrupted.
//
// A row that is behind its partition's watermark is late. It goes to the side
// output "late", or with several inputs to INPUT_late.
func (b *Builder) InEventTimeOrder() { b.ordered = true }

// OnStart runs before an instance takes rows. It may block, say to open a connection.
func (b *Builder) OnStart(start func(context.Context) error) { b.onStart = start }

// OnClose runs however an instance that has started stops.
func (b *Builder) OnClose(end func() error) { b.onClose = end }

// OnWatermark runs when the watermark over all inputs has risen, after the timers
// that were due. It has no key, and runs in each instance; without KeyBy there is
// then only one. Which watermarks it sees depends on timing.
func (b *Builder) OnWatermark(risen func(*Context) error) { b.onWatermark = risen }

// Input is an input with its handler.
type Input struct {
	builder  *Builder
	position int
	key      []int
	// read takes in one row, and returns the work for it.
	read func(columns []batch.Column, row int) (work, error)
	// concurrency is above zero if the work has a call.
	concurrency int
}

// work is what one row needs done: call beside the actor, if set, and then handle inside it.
type work struct {
	call   func(context.Context) error
	handle func(*Context) error
}

// Handle calls handler for each row of the named input, one at a time. It must
// not block. An error fails the job, or restarts it if it is operator.Transient.
// A row that does not fit Row, such as by a null, follows the setting on_error.
func Handle[Row any](b *Builder, input string, handler func(*Context, Row) error) *Input {
	in, layout := addInput[Row](b, input)
	var current, zero Row
	handle := func(c *Context) error { return handler(c, current) }
	in.read = func(columns []batch.Column, row int) (work, error) {
		current = zero
		return work{handle: handle}, layout.Read(&current, columns, row)
	}
	return in
}

// HandleAsync is Handle for rows that need a slow service. Each instance runs call
// for up to concurrency rows at once, each in a goroutine of its own, and hands
// the results to then in the order of the rows. Watermarks and checkpoints keep
// their places among them. After a restart, calls since the last checkpoint are repeated.
func HandleAsync[Row, Result any](b *Builder, input string, concurrency int, call func(context.Context, Row) (Result, error), then func(*Context, Row, Result) error) *Input {
	in, layout := addInput[Row](b, input)
	if in.concurrency = concurrency; concurrency < 1 {
		b.fail(operator.At().Errorf("the concurrency is %d; make it 1 or more", concurrency))
	}
	in.read = func(columns []batch.Column, row int) (work, error) {
		var current Row
		var result Result
		return work{
			call:   func(ctx context.Context) (err error) { result, err = call(ctx, current); return err },
			handle: func(c *Context) error { return then(c, current, result) },
		}, layout.Read(&current, columns, row)
	}
	return in
}

func addInput[Row any](b *Builder, name string) (*Input, *structs.Layout) {
	in := &Input{builder: b, position: slices.Index(b.inputNames, name)}
	if in.position < 0 {
		b.fail(bug("there is no input %q, since typed.Operator was given only %s", name, quoted(b.inputNames)))
		return in, nil
	}
	if b.inputs[in.position] != nil {
		b.fail(bug("the input %q is handled twice", name))
	}
	b.inputs[in.position] = in
	layout, err := rowReader[Row](b.streams[in.position].Schema)
	b.fail(operator.At(name).Wrap(err))
	return in, layout
}

func rowReader[Row any](input batch.Schema) (*structs.Layout, error) {
	layout, err := structs.OfRow(reflect.TypeFor[Row]())
	if err != nil {
		return nil, err
	}
	return layout.ByName(input)
}

// KeyBy names the columns that state and timers are kept by. Rows with equal keys
// meet in one instance, so every input needs a key of the same types. An operator
// with state and no key runs as one instance.
func (in *Input) KeyBy(columns ...string) {
	if in.position < 0 {
		return
	}
	b, stream := in.builder, in.builder.streams[in.position]
	in.key = nil
	for _, name := range columns {
		position, err := stream.Column(name, "key")
		b.fail(err)
		in.key = append(in.key, position)
	}
}

// Key reads the current key, which is how a timer learns whom it fires for.
type Key[K any] struct{ layout *structs.Layout }

// NewKey declares the key's Go type: a lone value, or a struct with a field for
// each of KeyBy's columns in order.
func NewKey[K any](b *Builder) *Key[K] {
	k := &Key[K]{}
	b.keyReaders = append(b.keyReaders, func(key batch.Schema) error {
		layout, err := structs.OfValues(reflect.TypeFor[K]())
		if err == nil {
			k.layout, err = layout.InOrder(key)
		}
		if err != nil {
			return operator.At("key").Errorf("the key %v does not suit this operator: %w", key, err)
		}
		return nil
	})
	return k
}

// Get returns the key of the current row or timer.
func (k *Key[K]) Get(c *Context) (key K) {
	columns := batch.New(c.instance.key).Columns
	appendKey(columns, c.entry().key)
	c.fail(k.layout.Read(&key, columns, 0))
	return key
}
