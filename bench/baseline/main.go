// Command baseline serves one of the plain handlers that gridstake is measured against.
//
//	baseline append FILE | postgres URL | territory
package main

import (
	"log"
	"net"
	"net/http"
	"os"
)

func main() {
	var handler http.HandlerFunc
	var err error
	switch args := os.Args[1:]; {
	case len(args) == 1 && args[0] == "territory":
		handler = territory
	case len(args) == 2 && args[0] == "append":
		handler, err = appendAndSync(args[1])
	case len(args) == 2 && args[0] == "postgres":
		handler, err = overPostgres(args[1])
	default:
		log.Fatal("usage: baseline append FILE | postgres URL | territory")
	}
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("addr=%s", listener.Addr())
	log.Fatal(http.Serve(listener, handler))
}
