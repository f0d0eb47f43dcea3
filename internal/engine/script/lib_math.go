package script

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"

	lua "github.com/yuin/gopher-lua"
)

func mathTable() *lua.LTable {
	l := library{
		"frexp": func(c call) int { f, e := math.Frexp(c.numberArg(1)); return c.pushNumber(f) + c.pushInt(e) },
		"ldexp": func(c call) int { return c.pushNumber(math.Ldexp(c.numberArg(1), c.intArg(2))) },
		"max":   extreme(func(a, b float64) bool { return a > b }),
		"min":   extreme(func(a, b float64) bool { return a < b }),
		"modf":  modf,

		"random":     random,
		"randomseed": func(c call) int { c.random = uint64(uint32(toInt64(c.numberArg(1))))<<16 | 0x330e; return 0 },
	}
	for name, f := range map[string]func(float64) float64{
		"abs": math.Abs, "acos": math.Acos, "asin": math.Asin, "atan": math.Atan, "ceil": math.Ceil,
		"cos": math.Cos, "cosh": math.Cosh, "exp": math.Exp, "floor": math.Floor, "log": math.Log, "log10": log10,
		"sin": math.Sin, "sinh": math.Sinh, "sqrt": math.Sqrt, "tan": math.Tan, "tanh": math.Tanh,
		"deg": func(x float64) float64 { return x / (math.Pi / 180) },
		"rad": func(x float64) float64 { return x * (math.Pi / 180) },
	} {
		l[name] = func(c call) int { return c.pushNumber(f(c.numberArg(1))) }
	}
	for name, f := range map[string]func(a, b float64) float64{"atan2": math.Atan2, "fmod": math.Mod, "mod": math.Mod, "pow": math.Pow} {
		l[name] = func(c call) int { return c.pushNumber(f(c.numberArg(1), c.numberArg(2))) }
	}
	t := l.table()
	t.RawSetString("pi", lua.LNumber(math.Pi))
	t.RawSetString("huge", lua.LNumber(math.Inf(1)))
	return t
}

// log10 is exact for powers of ten, as C's is and Go's is not.
func log10(x float64) float64 {
	y := math.Log10(x)
	if whole := math.Round(y); isFinite(y) && math.Pow10(int(whole)) == x {
		return whole
	}
	return y
}

func modf(c call) int {
	whole, fraction := math.Modf(c.numberArg(1))
	if math.IsInf(whole, 0) {
		fraction = math.Copysign(0, whole) // Go's is NaN
	}
	return c.pushNumber(whole) + c.pushNumber(fraction)
}

func extreme(beats func(a, b float64) bool) func(call) int {
	return func(c call) int {
		best := c.numberArg(1)
		for i := 2; i <= c.L.GetTop(); i++ {
			if n := c.numberArg(i); beats(n, best) {
				best = n
			}
		}
		return c.pushNumber(best)
	}
}

// random is POSIX's lrand48, so that a seeded script draws the same numbers as on Redis.
func random(c call) int {
	if c.random == 0 {
		c.random = rand.Uint64()
	}
	c.random = (c.random*0x5deece66d + 11) % (1 << 48)
	r := float64(c.random>>17%math.MaxInt32) / math.MaxInt32
	low, top := 1.0, c.L.GetTop()
	switch top {
	case 0:
		return c.pushNumber(r)
	case 1:
	case 2:
		low = math.Trunc(c.numberArg(1))
	default:
		c.fail("wrong number of arguments")
	}
	high := math.Trunc(c.numberArg(top))
	if low > high {
		c.badArg(top, "interval is empty")
	}
	return c.pushNumber(math.Floor(r*(high-low+1)) + low)
}

var bitLibrary = library{
	"tobit":   func(c call) int { return c.pushBits(c.bitsArg(1)) },
	"bnot":    func(c call) int { return c.pushBits(^c.bitsArg(1)) },
	"bswap":   func(c call) int { return c.pushBits(bits.ReverseBytes32(c.bitsArg(1))) },
	"band":    foldBits(func(a, b uint32) uint32 { return a & b }),
	"bor":     foldBits(func(a, b uint32) uint32 { return a | b }),
	"bxor":    foldBits(func(a, b uint32) uint32 { return a ^ b }),
	"lshift":  shiftBits(func(a uint32, n int) uint32 { return a << n }),
	"rshift":  shiftBits(func(a uint32, n int) uint32 { return a >> n }),
	"arshift": shiftBits(func(a uint32, n int) uint32 { return uint32(int32(a) >> n) }),
	"rol":     shiftBits(bits.RotateLeft32),
	"ror":     shiftBits(func(a uint32, n int) uint32 { return bits.RotateLeft32(a, -n) }),
	"tohex": func(c call) int {
		format, digits := "%08x", c.optInt(2, 8)
		if digits < 0 {
			format, digits = "%08X", -digits
		}
		return c.pushString(fmt.Sprintf(format, c.bitsArg(1))[8-min(digits, 8):])
	},
}

// bitsArg rounds to an integer modulo 2^32, by pushing the fraction out of the mantissa.
func (c call) bitsArg(i int) uint32 {
	return uint32(math.Float64bits(c.numberArg(i) + (1<<52 + 1<<51)))
}

func (c call) pushBits(b uint32) int { return c.pushInt(int(int32(b))) }

func foldBits(op func(a, b uint32) uint32) func(call) int {
	return func(c call) int {
		b := c.bitsArg(1)
		for i := 2; i <= c.L.GetTop(); i++ {
			b = op(b, c.bitsArg(i))
		}
		return c.pushBits(b)
	}
}

func shiftBits(op func(a uint32, n int) uint32) func(call) int {
	return func(c call) int { return c.pushBits(op(c.bitsArg(1), int(c.bitsArg(2)%32))) }
}
