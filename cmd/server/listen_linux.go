package main

import (
	"net"
	"syscall"

	"golang.org/x/sys/unix"
)

// maxUnsent is how much of a response the kernel takes beyond the client's receive window. By default that is 4 MB,
// which thousands of feeds that are not read would keep for minutes, and which would cost CPU time to fill.
const maxUnsent = 128 << 10

func listenConfig() *net.ListenConfig {
	config := &net.ListenConfig{Control: func(_, _ string, listener syscall.RawConn) error {
		return listener.Control(func(fd uintptr) {
			// Connections inherit it. A sandbox may lack the option, and the server works without it.
			_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, maxUnsent)
		})
	}}
	config.SetMultipathTCP(false) // Its sockets lack the option on older kernels.
	return config
}
