package script_test

import (
	"flag"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/vennkit/venn/internal/engine/script"
)

var programs = flag.Uint64("programs", 1000, "how many random scripts of each kind to compare with Redis")

func TestRandomScriptsAgreeWithRedis(t *testing.T) {
	redis, rt := startRedis(t), script.New(script.Options{})
	for name, generate := range map[string]func(*rand.Rand) string{
		"programs": randomProgram, "patterns": randomPatternUse, "numbers": randomNumberUse,
	} {
		var failed, differed uint64
		for seed := range *programs {
			source := generate(rand.New(rand.NewPCG(seed, 0)))
			got, want := mustEval(t, rt, source), redis(source)
			if got[0] == '-' && want[0] == '-' { // Redis names the variable at fault
				failed++
			} else if got != want {
				t.Errorf("%s, seed %d:\n%s\n got %q\nwant %q", name, seed, strings.TrimSuffix(strings.TrimPrefix(source, programStart), programEnd), got, want)
				if differed++; differed == 4 {
					break
				}
			}
		}
		if failed > *programs/2 {
			t.Errorf("%d of the %s ended in an error, so little was compared", failed, name)
		}
	}
}
