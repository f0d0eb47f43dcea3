package command_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/vennkit/venn/internal/engine"
)

const benchUsers = 1_000_000

func benchUser(n int) string {
	return fmt.Sprint(7_000_000_000_000 + uint64(n)*0x9E3779B97F4A7C15%(1<<39))
}

// BenchmarkCommands times commands through Dial, with no log. The set pN holds N in every thousand users.
func BenchmarkCommands(b *testing.B) {
	c, random := dial(b, open(b, engine.Options{})), rand.New(rand.NewPCG(1, 2))
	for _, share := range []int{1000, 500, 300, 200, 150, 100, 50, 20, 10, 5, 1} {
		args := []string{"SADD", fmt.Sprint("p", share)}
		for n := range benchUsers {
			if random.IntN(1000) < share {
				args = append(args, benchUser(n))
			}
		}
		c.do(args...)
	}
	for _, key := range numbered("tiny", 0, 300) {
		for range 20 {
			c.do("SADD", key, benchUser(random.IntN(benchUsers)))
		}
	}
	for _, key := range numbered("hundredth", 0, 100) {
		args := []string{"SADD", key}
		for range benchUsers / 100 {
			args = append(args, benchUser(random.IntN(benchUsers)))
		}
		c.do(args...)
	}
	tiny := strings.Join(numbered("tiny", 0, 300), " ")
	for _, commands := range []string{
		"SINTERCARD 2 p500 p300", "SINTERCARD 3 p500 p300 p200", "SINTERCARD 2 p500 p20", "SINTERCARD 2 p50 p20", "SINTERCARD 2 p5 p1",
		"SINTERSTORE t p500 p300", "SUNIONSTORE t p500 p300", "SDIFFSTORE t p500 p300",
		"SINTERSTORE t p500 p20", "SINTERSTORE t p50 p20", "SUNIONSTORE t p50 p20", "SDIFFSTORE t p20 p500", "SINTERSTORE t p500 tiny0",
		"SUNIONSTORE t p500 p300;SINTERSTORE t t p200 p150;SINTERCARD 2 t p100",
		"SUNIONSTORE t p200 p50;SINTERSTORE t t p500 p100;SINTERCARD 2 t p10",
		"SUNIONSTORE t " + tiny, "SINTERCARD 2 hundredth0 hundredth1", "SDIFFSTORE t hundredth0 hundredth1",
		"SINTERCARD 100 " + strings.Join(numbered("hundredth", 0, 100), " "), "SMEMBERS p1",
		"ZUNIONSTORE t 9 p500 p300 p200 p150 p100 p50 p20 p10 p1000 WEIGHTS 1 2 3 4 5 6 7 8 1;ZREVRANGE t 0 10",
		"ZUNIONSTORE t 2 p500 p300;ZREVRANGE t 0 10", "ZUNIONSTORE t 300 " + tiny + ";ZRANGE t 0 10",
		"SRANDMEMBER p500", "SRANDMEMBER p500 100",
	} {
		var script [][]string
		for command := range strings.SplitSeq(commands+";DEL t", ";") {
			script = append(script, strings.Fields(command))
		}
		frame := encode(inScript("redis.set_repl(redis.REPL_NONE)", "", script)...)
		b.Run(fmt.Sprintf("%.70s", commands), func(b *testing.B) { c.repeat(b, frame) })
	}
	b.Run("SSCAN 10000", func(b *testing.B) { c.repeat(b, encode("SSCAN", "p500", "5000", "COUNT", "10000")) })
	b.Run("SMEMBERS", func(b *testing.B) { c.repeat(b, encode("SMEMBERS", "p500")) })
	b.Run("32 SISMEMBER", func(b *testing.B) {
		frames := make([][]byte, 1<<14)
		for i := range frames {
			for range 32 {
				frames[i] = append(frames[i], encode("SISMEMBER", "p500", benchUser(random.IntN(benchUsers)))...)
			}
		}
		c.repeat(b, frames...)
	})
}

// repeat sends the frames in turn, and skips their replies without parsing them.
func (c *client) repeat(b *testing.B, frames ...[]byte) {
	b.ReportAllocs()
	replies := make([]byte, 16<<20)
	for i := 0; b.Loop(); i++ {
		c.write(frames[i%len(frames)])
		if n, err := c.conn.Read(replies); err != nil || bytes.HasPrefix(replies, []byte("-")) {
			b.Fatal(string(replies[:n]), err)
		}
	}
}
