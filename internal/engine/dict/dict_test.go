package dict

import (
	"bytes"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/vennkit/venn/internal/engine/arena"
)

func TestAgainstAMap(t *testing.T) {
	type entry struct {
		slot  uint32
		value []byte
	}
	var a arena.Arena
	defer a.Close()
	d, model, random := New(&a), map[string]entry{}, rand.New(rand.NewPCG(1, 2))
	for step := range 400_000 {
		name := []byte(strconv.Itoa(random.IntN(10 + step/3)))
		value := bytes.Repeat([]byte{byte(step)}, random.IntN(1<<random.IntN(9)))
		if step%1000 == 0 {
			value = bytes.Repeat(value, 200)
		}
		slot, got, found := d.Find(name, Hash(name))
		want, wanted := model[string(name)]
		if found != wanted || slot != want.slot || !bytes.Equal(got, want.value) {
			t.Fatalf("step %d: %s is in slot %d (%v), want %d (%v)", step, name, slot, found, want.slot, wanted)
		}
		switch action := random.IntN(4); {
		case !found:
			slot, got = d.Add(name, Hash(name), len(value))
			copy(got, value)
		case action == 0:
			d.PutAt(slot, name, value)
		case action == 1:
			got = d.Resize(slot, len(value))
			if kept := min(len(value), len(want.value)); !bytes.Equal(got[:kept], want.value[:kept]) {
				t.Fatalf("step %d: resizing changed the value", step)
			}
			copy(got, value)
		default:
			d.Delete(slot)
			delete(model, string(name))
			continue
		}
		model[string(name)] = entry{slot, value}
	}
	if d.Len() != len(model) || int(d.Slots()) > len(model)*11/10 {
		t.Errorf("%d entries in %d slots, want %d", d.Len(), d.Slots(), len(model))
	}
	if d.Free(); a.Used() != 0 {
		t.Errorf("%d bytes are still in use", a.Used())
	}
}
