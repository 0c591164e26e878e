package connector

import (
	"regexp"
	"strings"

	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// jaasEntry matches username="ann" in a sasl.jaas.config.
var jaasEntry = regexp.MustCompile(`(\w+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s;]+))`)

// addKafkaConnection gives a kafka-source or a kafka-sink its brokers, tls and sasl.
func addKafkaConnection(o *options, operator *document.Node) {
	brokers := o.need("properties.bootstrap.servers", "localhost:9092")
	listeners := scheme.ReplaceAllString(brokers.Text, "")
	operator.Add("brokers", document.NewList(brokers.At, split(listeners, ",;")...))
	protocol := o.choice("properties.security.protocol")
	if strings.HasSuffix(protocol, "ssl") {
		operator.Add("tls", kafkaTLS(o))
	} else {
		o.passOver("properties.ssl.")
	}
	if strings.HasPrefix(protocol, "sasl") {
		operator.Add("sasl", kafkaSASL(o))
	} else {
		o.passOver("properties.sasl.")
	}
}

// scheme matches the PLAINTEXT:// that Kafka's clients allow before a broker.
var scheme = regexp.MustCompile(`\w+://`)

// passOver accepts the options with some start, which the others leave without effect in Flink too.
func (o *options) passOver(start string) {
	for _, key := range o.under(start) {
		o.value(key)
	}
}

func kafkaTLS(o *options) *document.Node {
	tls := document.NewMapping(o.value("properties.security.protocol").At).AddText("enabled", "true")
	for _, store := range []struct {
		name     string
		settings []string
	}{{"truststore", []string{"ca_file"}}, {"keystore", []string{"cert_file", "key_file"}}} {
		prefix := "properties.ssl." + store.name
		isPEM := o.choice(prefix+".type") == "pem"
		if !o.has(prefix + ".location") {
			continue
		}
		if !isPEM {
			syntax.Unsupported(o.value(prefix+".location").At, "a "+store.name+" in JKS or PKCS12", "export it as a PEM file, and set '"+prefix+".type' = 'PEM'")
		}
		for _, setting := range store.settings {
			tls.Add(setting, o.setting(prefix+".location", o.text(prefix+".location")))
		}
	}
	o.refuse("properties.ssl.endpoint.identification.algorithm", "brokers' names are always checked, so remove it, and name them as their certificates do")
	return tls
}

func kafkaSASL(o *options) *document.Node {
	mechanism := o.need("properties.sasl.mechanism", "PLAIN")
	name := strings.ToLower(mechanism.Text)
	if name != "plain" && name != "scram-sha-256" && name != "scram-sha-512" {
		syntax.Unsupported(mechanism.At, "the SASL mechanism "+mechanism.Text, "use PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512")
	}
	config := o.need("properties.sasl.jaas.config", `org.apache.kafka.common.security.plain.PlainLoginModule required username="${USER}" password="${PASSWORD}";`)
	sasl := document.NewMapping(config.At).AddText("mechanism", name)
	for _, entry := range jaasEntry.FindAllStringSubmatch(config.Text, -1) {
		if key := entry[1]; key != "username" && key != "password" && key != "serviceName" {
			syntax.Unsupported(config.At, key+" in sasl.jaas.config", "give only username and password")
		} else if key != "serviceName" && sasl.Get(key) == nil {
			sasl.AddText(key, strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(entry[2])+entry[3]+entry[4])
		}
	}
	if sasl.Get("username") == nil || sasl.Get("password") == nil {
		syntax.Fail(config.At, `sasl.jaas.config lacks the user or the password; end it with required username="..." password="...";`)
	}
	return sasl
}

// kafkaValueFormat is options.format for either of the options that may name it.
func kafkaValueFormat(o *options) (name string, own *options) {
	key := "format"
	if o.has("value.format") {
		if key = "value.format"; o.has("format") {
			syntax.Fail(o.value(key).At, "'format' and 'value.format' mean the same; remove one")
		}
	}
	if name, own = o.format(key); name == "parquet" {
		syntax.Fail(o.value(key).At, "Parquet is a format of whole files, and cannot be a record's; use json, csv or raw")
	}
	return name, own
}
