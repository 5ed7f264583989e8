// Writes the runtime's profiles of itself: cpu, heap and block.
package main

import (
	"context"
	"os"
	"runtime"
	"runtime/pprof"
	"syscall"
	"time"
)

var kept [][]byte

func spin(context.Context) {
	for used := (syscall.Rusage{}); used.Utime.Nano() < 300e6; syscall.Getrusage(syscall.RUSAGE_SELF, &used) {
		for i := 0; i < 1e7; i++ {
		}
	}
}

func create(name string) *os.File {
	file, err := os.Create(name)
	if err != nil {
		panic(err)
	}
	return file
}

func main() {
	runtime.SetBlockProfileRate(1)
	pprof.StartCPUProfile(create("cpu"))
	pprof.Do(context.Background(), pprof.Labels("route", "/cart", "span_id", "17", "password", "hunter2"), spin)
	pprof.StopCPUProfile()
	for i := 0; i < 10; i++ {
		kept = append(kept[:i/2], make([]byte, 4<<20))
	}
	<-time.After(20 * time.Millisecond)
	runtime.GC()
	pprof.Lookup("heap").WriteTo(create("heap"), 0)
	pprof.Lookup("block").WriteTo(create("block"), 0)
}
