package main

import (
	"io"
	"log"
	"net/http"
	"os"
	"sync"
	"syscall"
)

// A batch is the bodies that are written and synced together.
type batch struct {
	bodies []byte
	synced chan struct{}
}

// An appender writes one batch while the next gathers.
type appender struct {
	file    *os.File
	waiting chan struct{} // has a token while the next batch holds a body

	mu   sync.Mutex
	next *batch
}

// appendAndSync is the least that a durable service can do: each body is on disk before its response, and none is
// decoded.
func appendAndSync(path string) (http.HandlerFunc, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	a := &appender{file: file, waiting: make(chan struct{}, 1), next: &batch{synced: make(chan struct{})}}
	go a.run()
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil || len(body) == 0 {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		<-a.add(body)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusCreated)
		_, _ = io.WriteString(w, `{"id":1}`)
	}, nil
}

func (a *appender) add(body []byte) (synced <-chan struct{}) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.next.bodies) == 0 {
		a.waiting <- struct{}{}
	}
	a.next.bodies = append(a.next.bodies, body...)
	return a.next.synced
}

func (a *appender) run() {
	var spare []byte
	for range a.waiting {
		a.mu.Lock()
		b := a.next
		a.next = &batch{bodies: spare[:0], synced: make(chan struct{})}
		a.mu.Unlock()
		if _, err := a.file.Write(b.bodies); err != nil {
			log.Fatal("ERROR ", err)
		}
		if err := syscall.Fdatasync(int(a.file.Fd())); err != nil {
			log.Fatal("ERROR ", err)
		}
		close(b.synced)
		spare = b.bodies
	}
}
