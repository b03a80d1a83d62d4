// Package skip is for tests that need something which the machine lacks.
package skip

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
)

var said sync.Map

// Because skips a test. Without -v, go test hides all the output of a package that passes,
// so each reason is also said once on the terminal, if there is one.
func Because(tb testing.TB, format string, args ...any) {
	tb.Helper()
	reason := fmt.Sprintf(format, args...)
	if _, again := said.LoadOrStore(reason, true); !again && !testing.Verbose() {
		if terminal, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0); err == nil {
			test, _, _ := strings.Cut(tb.Name(), "/")
			fmt.Fprintf(terminal, "skip\t%s and its like: %s\n", test, reason)
			terminal.Close()
		}
	}
	tb.Skip(reason)
}
