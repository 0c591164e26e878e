// Package metrics shows a node to Prometheus. Everything is read when it is asked for, so it costs a job nothing.
package metrics

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tidemark/tidemark/cluster/coordinator"
	"github.com/tidemark/tidemark/cluster/worker"
)

const collectTimeout = 5 * time.Second

// Node is what is measured.
type Node struct {
	Name, Version string
	Worker        *worker.Worker
	// Coordinator may be nil.
	Coordinator *coordinator.Coordinator
	Ready       func() error
}

// Handler serves a node's metrics.
func Handler(n Node) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), collector{n})
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
}

// metric is one name, with its help and the names of its labels.
type metric struct {
	desc *prometheus.Desc
	kind prometheus.ValueType
}

func gauge(name, help string, labels ...string) metric {
	return metric{prometheus.NewDesc("tidemark_"+name, help, labels, nil), prometheus.GaugeValue}
}

func counter(name, help string, labels ...string) metric {
	return metric{prometheus.NewDesc("tidemark_"+name+"_total", help, labels, nil), prometheus.CounterValue}
}

// scrape takes the values of one request.
type scrape chan<- prometheus.Metric

func (s scrape) add(m metric, value float64, labels ...string) {
	sample, err := prometheus.NewConstMetric(m.desc, m.kind, value, labels...)
	if err != nil {
		sample = prometheus.NewInvalidMetric(m.desc, err)
	}
	s <- sample
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func unixSeconds(t time.Time) float64 { return float64(t.UnixMicro()) / 1e6 }

var (
	nodeInfo  = gauge("node_info", "Always 1.", "node", "version")
	nodeReady = gauge("node_ready", "1 if /readyz says so.")
	leader    = gauge("coordinator_leader", "1 on the coordinator that leads, and 0 on the others.")
)

type collector struct{ Node }

// Describe sends nothing, since jobs come and go.
func (collector) Describe(chan<- *prometheus.Desc) {}

// Collect leaves out a part that does not answer, as when the node is stopping or has just been deposed.
func (c collector) Collect(samples chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), collectTimeout)
	defer cancel()
	s := scrape(samples)
	s.add(nodeInfo, 1, c.Name, c.Version)
	s.add(nodeReady, oneIf(c.Ready() == nil))
	if statuses, err := c.Worker.Statuses(ctx); err == nil {
		for operator, instances := range statuses {
			s.addOperator(operator, instances)
		}
	}
	if c.Coordinator == nil {
		return
	}
	s.add(leader, oneIf(c.Coordinator.Leading()))
	if jobs, err := c.Coordinator.Jobs(ctx); err == nil {
		s.addJobs(jobs)
	}
	if nodes, err := c.Coordinator.Nodes(ctx); err == nil {
		s.addNodes(nodes)
	}
}
