// Package number parses whole numbers as people and programs write them. JSON, queries and contest text all use it.
package number

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

var decimal = regexp.MustCompile(`^([-+]?)(\d+)(?:\.(\d+))?(?:[eE]([-+]?\d+))?$`)

// ParseInt parses a whole number however it is written: 2, 2.0 or 2e0. One that does not fit an int64 becomes the
// nearest that does. It is exact: through a float64, 4503599627370496.1 would pass for a whole number.
func ParseInt(text string) (n int64, ok bool) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, true
	}
	parts := decimal.FindStringSubmatch(strings.Clone(text)) // The copy lets a caller keep text on its stack.
	if parts == nil {
		return 0, false
	}
	sign, whole, fraction := parts[1], parts[2], parts[3]
	exponent, _ := strconv.ParseInt(parts[4], 10, 32) // 0 if there is none, and the nearest if it is out of range
	digits := strings.TrimRight(whole+fraction, "0")
	zeros := exponent + int64(len(whole)-len(digits)) // that follow the digits
	digits = strings.TrimLeft(digits, "0")
	if digits == "" {
		return 0, true
	}
	if zeros < 0 {
		return 0, false
	}
	n, err := strconv.ParseInt(sign+digits+strings.Repeat("0", int(min(zeros, 20))), 10, 64)
	return n, err == nil || errors.Is(err, strconv.ErrRange)
}
