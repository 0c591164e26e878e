package kafka

import (
	"time"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/encode"
	"github.com/tidemark/tidemark/operators/trickle"
)

type sinkSettings struct {
	Connection
	Topic              string           `setting:"topic,required" doc:"The topic to write to."`
	Key                string           `setting:"key" doc:"The column whose value is each record's key: bytes as they are, and any other type as text."`
	KeyFormat          *encode.Settings `setting:"key_format" doc:"Writes the key, which must be a struct, as a row in this format, and leaves it out of the value."`
	TransactionPrefix  string           `setting:"transaction_prefix" doc:"What transactional ids start with; tidemark by default."`
	TransactionTimeout time.Duration    `setting:"transaction_timeout" doc:"How long the broker keeps a transaction open, and its readers waiting; 15m by default."`
	OnLoss             string           `setting:"on_loss" oneof:"fail continue resend" doc:"Whether rows of a checkpoint that Kafka cannot show to be published fail the job (the default), are left as they are, or are sent again."`
	encode.Settings
}

func newSinkSettings() operator.Settings {
	return &sinkSettings{TransactionPrefix: "tidemark", TransactionTimeout: 15 * time.Minute, Settings: encode.Defaults()}
}

func (s *sinkSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	k, err := s.plan(p)
	if err != nil {
		return nil, err
	}
	if err := checkTopicName(s.Topic); err != nil {
		return nil, operator.At("topic").Wrap(err)
	}
	if s.TransactionTimeout < time.Second || s.TransactionTimeout > 24*24*time.Hour {
		return nil, operator.At("transaction_timeout").Errorf("the timeout must be from 1s to 24d; make it well over what a checkpoint takes")
	}
	format, err := s.recordFormat(p.Inputs[0])
	if err != nil {
		return nil, err
	}
	plan := &operator.Plan{AcceptsRevisions: true, CheckpointAtBytes: trickle.AmpleBytes}
	if s.Key != "" {
		// One writer for each key keeps its records in order.
		plan.Routes = []operator.Route{{Key: []int{format.keyAt}}}
	}
	plan.New = func(ctx operator.Context) (operator.Operator, error) {
		return startSink(&sink{settings: s, cluster: k, ctx: ctx, instance: ctx.Instance(), format: format.of(ctx)})
	}
	return plan, nil
}
