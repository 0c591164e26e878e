// Package transport is a node's Proto.Actor system, set up to be safe to build
// on. Messages between nodes may still be lost: every protocol above copes with that.
package transport

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/remote"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"

	"github.com/tidemark/tidemark/cluster/secret"
)

const (
	keepalivePeriod = 20 * time.Second
	// flowWindow is the most that gRPC would grow its own to. Fixing it saves a ping and its answer for each burst.
	flowWindow = 16 << 20
)

// Transport spawns actors and carries their messages.
type Transport struct {
	system *actor.ActorSystem
	remote *remote.Remote
}

// Local returns a transport with no sockets, for a cluster of one.
func Local() *Transport {
	// The library's own logs would print users' rows as dead letters.
	silent := func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) }
	// A dead letter starts a goroutine that lasts for this interval, even past Close.
	return &Transport{system: actor.NewActorSystem(actor.WithLoggerFactory(silent), actor.WithDeadLetterThrottleInterval(time.Millisecond))}
}

// Listen returns a transport that other nodes can reach. Port 0 takes a free
// one. Others are told to use the advertised address, if it is not empty.
func Listen(host string, port int, advertised string, gate secret.Gate) (t *Transport, err error) {
	t = Local()
	security, address := credentialsOf(gate), net.JoinHostPort(host, strconv.Itoa(port))
	// The library puts a colon between host and port, and no brackets around an IPv6 host.
	config := remote.Configure(address[:strings.LastIndexByte(address, ':')], port,
		remote.WithAdvertisedHost(advertised),
		remote.WithEndpointWriterBatchSize(32),
		remote.WithEndpointWriterQueueSize(1024),
		remote.WithEndpointManagerQueueSize(1024),
		remote.WithServerOptions(
			grpc.Creds(security),
			// The limit applies to many messages merged; credits are what bound them.
			grpc.MaxRecvMsgSize(math.MaxInt32),
			grpc.StaticStreamWindowSize(flowWindow),
			grpc.StaticConnWindowSize(flowWindow),
			grpc.StreamInterceptor(recoverStream),
			grpc.UnaryInterceptor(refuseUnary),
			grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: keepalivePeriod / 2}),
		),
		remote.WithDialOptions(
			grpc.WithTransportCredentials(security),
			grpc.WithContextDialer(gate.Dial),
			grpc.WithNoProxy(),
			// After a long partition, TCP alone could take minutes to try a connection again.
			grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: keepalivePeriod, Timeout: keepalivePeriod}),
		),
	)
	// Each try blocks the peer's queue for two seconds, and the next send tries again anyway.
	config.MaxRetryCount = 1
	t.remote = remote.NewRemote(t.system, config)
	defer func() {
		if cause := recover(); cause != nil {
			t, err = nil, fmt.Errorf("cannot listen for data on %s (%v); check --bind, or choose another --data-port", address, cause)
		}
	}()
	t.remote.Start()
	return t, nil
}

func recoverStream(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = status.Errorf(codes.InvalidArgument, "malformed message: %v", cause)
		}
	}()
	return handle(server, ownMessages{stream})
}

// ownMessages refuses the library's own messages, by which a peer could stop any actor.
type ownMessages struct{ grpc.ServerStream }

func (s ownMessages) RecvMsg(into any) error {
	if err := s.ServerStream.RecvMsg(into); err != nil {
		return err
	}
	for _, name := range into.(*remote.RemoteMessage).GetMessageBatch().GetTypeNames() {
		if !strings.HasPrefix(name, "tidemark.") {
			return status.Errorf(codes.InvalidArgument, "malformed message: %q is not one of tidemark's", name)
		}
	}
	return nil
}

// refuseUnary stands in for calls that the library answers with a panic.
func refuseUnary(context.Context, any, *grpc.UnaryServerInfo, grpc.UnaryHandler) (any, error) {
	return nil, status.Error(codes.Unimplemented, "this port only takes streams")
}

// Address is what other nodes send to.
func (t *Transport) Address() string { return t.system.Address() }

// Ref is the address of one actor, on any node.
type Ref struct {
	root *actor.RootContext
	pid  *actor.PID
}

// Ref returns the address of an actor, which need not exist yet.
func (t *Transport) Ref(address, name string) Ref {
	return Ref{t.system.Root, actor.NewPID(address, name)}
}

// Send queues a message. One for another node must be protobuf, and must not be changed afterwards.
func (r Ref) Send(message any) { r.root.Send(r.pid, message) }

// Stop ends a local actor, ahead of the messages that it has queued.
func (r Ref) Stop() { r.root.Stop(r.pid) }

// Stopping is the last message that an actor gets.
type Stopping struct{}

// Spawn starts an actor. Its name must be free.
func (t *Transport) Spawn(name string, receive func(message any)) error {
	_, err := t.system.Root.SpawnNamed(actor.PropsFromFunc(func(ctx actor.Context) {
		switch message := ctx.Message().(type) {
		case *actor.Stopping:
			receive(Stopping{})
		case actor.SystemMessage, actor.AutoReceiveMessage:
		default:
			receive(message)
		}
	}, actor.WithDispatcher(dispatcher{})), name)
	return err
}

// OnConnectionLost calls back, from any goroutine, when a connection to a node breaks.
func (t *Transport) OnConnectionLost(callback func(address string)) {
	t.system.EventStream.Subscribe(func(event any) {
		if lost, ok := event.(*remote.EndpointTerminatedEvent); ok {
			callback(lost.Address)
		}
	})
}

// Close stops listening. Stop the actors first.
func (t *Transport) Close() {
	if t.remote != nil {
		// The graceful kind can panic under traffic.
		t.remote.Shutdown(false)
	}
	t.system.Shutdown()
}
