package script

import (
	"errors"
	"math"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/vennkit/venn/internal/engine/resp"
)

const (
	whitespace    = " \t\n\v\f\r"
	maxNumberText = 32
)

// appendNumber formats as C's "%.14g".
func appendNumber(dst []byte, n float64) []byte {
	switch {
	case n != 0 && math.Abs(n) < 1e14 && n == float64(int64(n)):
		return strconv.AppendInt(dst, int64(n), 10)
	case math.IsNaN(n) && math.Signbit(n):
		return append(dst, "-nan"...)
	case !isFinite(n):
		return resp.AppendDouble(dst, n)
	}
	return strconv.AppendFloat(dst, n, 'g', 14, 64)
}

func isFinite(n float64) bool { return math.Abs(n) <= math.MaxFloat64 }

// parseNumber reads as C's strtod does: "1e3", "010" is ten, "0x10" is sixteen.
func parseNumber(s string) (float64, bool) {
	if n, ok := resp.ParseInt(s); ok {
		return float64(n), true
	}
	s = strings.Trim(s, whitespace)
	if strings.ContainsAny(s, "xX") && !strings.ContainsAny(s, "pP") {
		s += "p0"
	}
	n, err := strconv.ParseFloat(s, 64)
	return n, (err == nil || errors.Is(err, strconv.ErrRange)) && !strings.Contains(s, "_")
}

func toNumber(v lua.LValue) (float64, bool) {
	switch v := v.(type) {
	case lua.LNumber:
		return float64(v), true
	case lua.LString:
		return parseNumber(string(v))
	}
	return 0, false
}

// toText converts a string or a number.
func toText(v lua.LValue) (string, bool) {
	switch v := v.(type) {
	case lua.LString:
		return string(v), true
	case lua.LNumber:
		return asString(appendNumber(nil, float64(v))), true
	}
	return "", false
}

// plainText is tostring without metamethods.
func plainText(v lua.LValue) string {
	if s, ok := toText(v); ok {
		return s
	}
	return v.String()
}

// toInt64 truncates as x86-64 does, on every platform.
func toInt64(n float64) int64 {
	if math.Abs(n) < 1<<63 {
		return int64(n)
	}
	return math.MinInt64
}
