package api

import (
	"context"
	"net"
	"net/http"
	"sync/atomic"
)

// A conn is a client's connection, on which a handler can turn off net/http's watch for a hang-up.
//
// Once a request's body has arrived, net/http waits in a read of one byte, so that it can cancel the request's context
// if the client hangs up. That takes a system call and two switches of goroutine for each request. A change has no use
// for it, as it is decided whether or not its client is still there. Doing without saves about 7% of a rush's CPU time.
type conn struct {
	*net.TCPConn
	skipWatch atomic.Bool
}

// Read skips a watch by reading nothing, which io.Reader allows: a caller that wants data reads again.
func (c *conn) Read(p []byte) (int, error) {
	if len(p) == 1 && c.skipWatch.Swap(false) {
		return 0, nil
	}
	return c.TCPConn.Read(p)
}

type connKey struct{}

// ignoreHangUp turns the watch off, for a handler that has yet to read its body. The handler must turn it on again
// before it returns, since the next request on the connection may need it.
func ignoreHangUp(r *http.Request, ignore bool) {
	if c, attached := r.Context().Value(connKey{}).(*conn); attached {
		c.skipWatch.Store(ignore)
	}
}

// Attach makes s the handler of an HTTP server. That must serve the listener which Attach makes of a TCP one.
func (s *Server) Attach(server *http.Server, tcp net.Listener) net.Listener {
	server.Handler = s
	server.ConnContext = func(ctx context.Context, c net.Conn) context.Context {
		return context.WithValue(ctx, connKey{}, c.(*conn))
	}
	return listener{tcp.(*net.TCPListener)}
}

type listener struct{ *net.TCPListener }

func (l listener) Accept() (net.Conn, error) {
	c, err := l.AcceptTCP()
	if err != nil {
		return nil, err
	}
	return &conn{TCPConn: c}, nil
}
