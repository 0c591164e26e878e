package source

import (
	"context"
	"errors"
	"io"
	"net"
	"testing"

	"github.com/tidemark/tidemark/operator"
)

func TestStdin(t *testing.T) {
	planned := plan(t, &stdinSettings{numbers}, "")
	request := operator.OpenRequest{Partition: "stdin", Instance: operator.Instance{BatchRows: 10}}
	_, err := planned.Source.Open(t.Context(), request)
	wantError(t, err, "tidemark run")

	in, typed := io.Pipe()
	request.Instance.Console.In = in
	reader := open(t, planned, request)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := reader.Read(cancelled); !errors.Is(err, context.Canceled) {
		t.Fatalf("a cancelled read gave %v", err)
	}
	_, err = io.WriteString(typed, "n\n1\n")
	must(t, err)
	wantList(t, rowsOf(planned, read(t, reader)), `{"n":1}`)
	must(t, typed.Close())
	if !read(t, reader).Ended {
		t.Error("stdin did not end")
	}
}

// connect returns a socket source that has read a row from the server's end of its connection.
func connect(t *testing.T) (operator.Reader, *net.TCPConn) {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	t.Cleanup(func() { must(t, listener.Close()) })
	accepted := make(chan *net.TCPConn, 1)
	go func() {
		server, err := listener.AcceptTCP()
		if err == nil {
			_, err = io.WriteString(server, "n\n1\n")
		}
		if err != nil {
			t.Error(err)
		}
		accepted <- server
	}()
	planned := plan(t, &socketSettings{Address: listener.Addr().String(), Settings: numbers}, "")
	reader := open(t, planned, operator.OpenRequest{Partition: "peer"})
	wantList(t, rowsOf(planned, read(t, reader)), `{"n":1}`)
	return reader, <-accepted
}

func TestSocketEndsWhenThePeerCloses(t *testing.T) {
	reader, server := connect(t)
	must(t, server.Close())
	if !read(t, reader).Ended {
		t.Error("the source did not end")
	}
}

func TestBrokenSocketIsTransient(t *testing.T) {
	reader, server := connect(t)
	must(t, server.SetLinger(0))
	must(t, server.Close())
	if _, err := reader.Read(t.Context()); !operator.IsTransient(err) {
		t.Errorf("got %v, want a transient error", err)
	}
}

func TestSocketWaitsThenGivesUp(t *testing.T) {
	// The client's end of a connection keeps a port on which nothing can be listening.
	_, server := connect(t)
	t.Cleanup(func() { must(t, server.Close()) })
	planned := plan(t, &socketSettings{Address: server.RemoteAddr().String(), Settings: numbers}, "")
	planned.Source.Source.(*socketSource).patience = 0
	reader := open(t, planned, operator.OpenRequest{})
	if chunk := read(t, reader); len(chunk.Warnings) == 0 || chunk.Pause == 0 {
		t.Errorf("got %+v, want a warning and a pause", chunk)
	}
	_, err := reader.Read(t.Context())
	wantError(t, err, "start the server first")

	_, err = (&socketSettings{Address: "9999", Settings: numbers}).Plan(&operator.Planner{})
	wantError(t, err, "a host and a port")
}
