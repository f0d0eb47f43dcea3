package arena

import "testing"

func TestEmptiedPagesServeOtherSizes(t *testing.T) {
	var a Arena
	defer a.Close()
	for size := 8; size <= 128; size += 8 {
		refs := make([]Ref, 6<<20/size)
		for i := range refs {
			refs[i] = a.Alloc(size)
			a.Bytes(refs[i])[size-1] = byte(i)
		}
		for i, ref := range refs {
			if a.Bytes(ref)[size-1] != byte(i) {
				t.Fatalf("block %d of size %d was overwritten", i, size)
			}
			a.Free(ref)
		}
	}
	if len(a.chunks) != 2 || a.Used() != 0 {
		t.Errorf("%d chunks with %d bytes in use, want 2 with none", len(a.chunks), a.Used())
	}
}
