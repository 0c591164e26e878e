// Package local runs nodes as child processes that cannot outlive their parent.
//
// A child's stdin is a pipe that only the parent holds open, so the child sees
// it end however the parent dies. It reports that it is ready on a second pipe.
package local

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
)

// readyDescriptor is the first after stderr.
const readyDescriptor = 3

// Ready holds a child's addresses.
type Ready struct {
	Gossip string `json:"gossip"`
	// API is empty for a node that is no coordinator.
	API string `json:"api"`
	// URL is that of its HTTP port, if it has one.
	URL string `json:"url"`
}

// Process is a node that runs as a child.
type Process struct {
	Name string
	// Exited is closed once it has.
	Exited <-chan struct{}

	// Ready is set by AwaitReady.
	Ready Ready

	command *exec.Cmd
	ready   *os.File
}

// Start runs this program again, as the node with this name and these flags.
func Start(name string, flags ...string) (*Process, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("cannot find this program to start node %s: %w", name, err)
	}
	command := exec.Command(program, append([]string{"node", "--supervised", "--name", name}, flags...)...)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	// In a group of its own, it is not sent Ctrl-C, and the parent decides the order of stopping.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// The command keeps the pipe open until it has exited.
	if _, err := command.StdinPipe(); err != nil {
		return nil, err
	}
	ready, childsEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	command.ExtraFiles = []*os.File{childsEnd}
	if err := errors.Join(command.Start(), childsEnd.Close()); err != nil {
		return nil, fmt.Errorf("cannot start node %s: %w", name, errors.Join(err, ready.Close()))
	}
	exited := make(chan struct{})
	go func() {
		// Outcome tells how it went.
		_ = command.Wait()
		close(exited)
	}()
	return &Process{Name: name, Exited: exited, command: command, ready: ready}, nil
}

// AwaitReady returns once the node listens. Call it once.
func (p *Process) AwaitReady() error {
	if err := errors.Join(json.NewDecoder(p.ready).Decode(&p.Ready), p.ready.Close()); err != nil {
		return fmt.Errorf("node %s did not start (%s)", p.Name, p.Outcome())
	}
	return nil
}

// Outcome waits for the process to exit, and says how it did.
func (p *Process) Outcome() string {
	<-p.Exited
	return p.command.ProcessState.String()
}

// Signal does nothing to a process that has exited.
func (p *Process) Signal(signal os.Signal) { _ = p.command.Process.Signal(signal) }

// Kill ends processes at once, and waits for that.
func Kill(processes []*Process) {
	for _, p := range processes {
		p.Signal(os.Kill)
	}
	for _, p := range processes {
		<-p.Exited
	}
}

// AllExited returns a channel that is closed once they have.
func AllExited(processes []*Process) <-chan struct{} {
	all := make(chan struct{})
	go func() {
		for _, p := range processes {
			<-p.Exited
		}
		close(all)
	}()
	return all
}

// ReportReady is a child's half of AwaitReady. The channel is closed when its parent has gone.
func ReportReady(ready Ready) (orphaned <-chan struct{}, err error) {
	pipe := os.NewFile(readyDescriptor, "ready")
	if err := errors.Join(json.NewEncoder(pipe).Encode(ready), pipe.Close()); err != nil {
		return nil, fmt.Errorf("cannot report to the parent process: %w", err)
	}
	gone := make(chan struct{})
	go func() {
		// An error means the same as the end.
		_, _ = io.Copy(io.Discard, os.Stdin)
		close(gone)
	}()
	return gone, nil
}
