package main

import (
	"net"
	"testing"
	"time"
)

func TestTheKernelTakesLittleForAClientThatDoesNotRead(t *testing.T) {
	listener, err := listenConfig().Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	client, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	conn, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()

	_ = conn.SetWriteDeadline(time.Now().Add(100 * time.Millisecond))
	if taken, _ := conn.Write(make([]byte, 8<<20)); taken > 1<<20 {
		t.Errorf("it took %d bytes", taken)
	}
}
