package pages

import "github.com/vennkit/venn"

type lesson struct{ Title, About, Commands string }

var lessons = []lesson{
	{"Tag some users", "A set for each tag", "SADD tag:tea ann bo cy\nSADD tag:gold bo cy dee\nSMEMBERS tag:tea"},
	{"Set algebra", "AND, OR and NOT", "SADD tag:tea ann bo cy\nSADD tag:gold bo cy dee\nSINTER tag:tea tag:gold\nSUNION tag:tea tag:gold\nSDIFF tag:tea tag:gold"},
	{"From intset to hashtable", "One word among integers, and no way back",
		"DEL ids\nSADD ids 1 2 3\nOBJECT ENCODING ids\nSADD ids ann\nOBJECT ENCODING ids\nSREM ids ann\nOBJECT ENCODING ids"},
	{"Outgrow an intset", "The 513th integer changes it too",
		"DEL many\nEVAL \"for i=1,512 do redis.call('SADD',KEYS[1],i) end return 512\" 1 many\nOBJECT ENCODING many\nSADD many 513\nOBJECT ENCODING many"},
	{"Pick at random", "SPOP takes the winner out; SRANDMEMBER does not", "SADD hat ann bo cy dee eve\nSRANDMEMBER hat 2\nSPOP hat\nSCARD hat"},
	{"Both directions in one script", "So that they can never disagree",
		"EVAL \"redis.call('SADD',KEYS[1],ARGV[2]) return redis.call('SADD',KEYS[2],ARGV[1])\" 2 user:eve:tags tag:tea eve tea\nSMEMBERS user:eve:tags\nSISMEMBER tag:tea eve"},
}

type consolePage struct {
	Lessons []lesson
	Keys    []venn.SandboxKey
}

func (s *Site) console(r request) (any, error) {
	keys, err := s.app.Sandbox.Keys(r)
	return consolePage{lessons, keys}, err
}
