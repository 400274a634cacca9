package program

import (
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"
)

const (
	// startTimeout is generous, since Python and Java start slowly on a busy machine.
	startTimeout = 3 * Patience
	readyPoll    = 25 * time.Millisecond
)

// FreePorts returns different loopback ports, for a server that cannot choose its own.
// Another process can take one before the server does.
func FreePorts(n int) ([]string, error) {
	ports := make([]string, n)
	for i := range ports {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close() // held until all are chosen, so that they differ
		ports[i] = strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	}
	return ports, nil
}

// Await waits until a server is ready, and fails if it ends first or takes too long.
func Await(exited <-chan struct{}, ready func() bool) error {
	for giveUp := time.After(startTimeout); !ready(); {
		select {
		case <-exited:
			return errors.New("it ended before it was ready")
		case <-giveUp:
			return fmt.Errorf("it was not ready within %s", startTimeout)
		case <-time.After(readyPoll):
		}
	}
	return nil
}
