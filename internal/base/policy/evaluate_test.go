package policy

import "testing"

func TestEvaluate(t *testing.T) {
	request := Request{
		Action: "sts:AssumeRole", Resource: "arn:aws:iam::2:role/join", Account: "1", ARNs: []string{"arn:aws:iam::1:role/argo"},
		Context: map[string]string{"aws:PrincipalArn": "arn:aws:iam::1:role/argo", "aws:PrincipalTag/to": "join"},
	}
	const (
		allow = `{"Effect":"Allow","Action":"sts:AssumeRole",`
		all   = allow + `"Resource":"*"}`
		when  = allow + `"Resource":"*","Condition":`
		deny  = `[` + all + `,{"Effect":"Deny","Action":"*","Resource":"*","Condition":`
	)
	for name, c := range map[string]struct {
		statements string
		want       Decision
	}{
		"actions ignore case":             {`{"Effect":"Allow","Action":["STS:assume*"],"Resource":"*"}`, Allowed},
		"another action":                  {`{"Effect":"Allow","Action":"sts:TagSession","Resource":"*"}`, Silent},
		"NotAction":                       {`{"Effect":"Allow","NotAction":"sts:*","Resource":"*"}`, Silent},
		"resources mind case":             {allow + `"Resource":"arn:aws:iam::2:role/Join"}`, Silent},
		"a dot is no wildcard":            {allow + `"Resource":"*role/j.in"}`, Silent},
		"a question mark is one":          {allow + `"Resource":"*role/j?in"}`, Allowed},
		"NotResource":                     {allow + `"NotResource":"*/join"}`, Silent},
		"neither resource nor principal":  {`{"Effect":"Allow","Action":"*"}`, Silent},
		"a variable":                      {allow + `"Resource":"*/${aws:PrincipalTag/to}"}`, Allowed},
		"a variable without a value":      {allow + `"Resource":"*${aws:PrincipalTag/none}"}`, Silent},
		"everyone":                        {allow + `"Principal":"*"}`, Allowed},
		"the account":                     {allow + `"Principal":{"AWS":"arn:aws:iam::1:root"}}`, Delegated},
		"the account and the caller":      {allow + `"Principal":{"AWS":["1","arn:aws:iam::1:role/argo"]}}`, Allowed},
		"no wildcards in a principal":     {allow + `"Principal":{"AWS":"arn:aws:iam::1:role/*"}}`, Silent},
		"a service":                       {allow + `"Principal":{"Service":"ec2.amazonaws.com"}}`, Silent},
		"NotPrincipal never allows":       {allow + `"NotPrincipal":{"AWS":"3"}}`, Silent},
		"any value of a key":              {when + `{"StringEquals":{"AWS:principaltag/to":["a","join"]}}}`, Allowed},
		"every key":                       {when + `{"StringEquals":{"aws:PrincipalTag/to":"join","aws:PrincipalArn":"a"}}}`, Silent},
		"StringEquals has no wildcards":   {when + `{"StringEquals":{"aws:PrincipalTag/to":"j*"}}}`, Silent},
		"an absent key":                   {when + `{"StringLike":{"aws:SourceArn":"*"}}}`, Silent},
		"an absent key, negated":          {when + `{"StringNotEquals":{"aws:SourceArn":"a"}}}`, Allowed},
		"ArnLike by field":                {when + `{"ArnLike":{"aws:PrincipalArn":"arn:*:iam::1:role/a*"}}}`, Allowed},
		"ArnLike across fields":           {when + `{"ArnLike":{"aws:PrincipalArn":"arn:*:role/argo"}}}`, Silent},
		"an unknown operator in an Allow": {when + `{"NumericLessThan":{"aws:MultiFactorAuthAge":60}}}`, Silent},
		"an unknown operator in a Deny":   {deny + `{"NumericGreaterThan":{"aws:MultiFactorAuthAge":60}}}]`, Denied},
		"a Deny that applies":             {deny + `{"ArnNotEquals":{"aws:PrincipalArn":"arn:aws:iam::1:role/ci"}}}]`, Denied},
		"a Deny that does not":            {deny + `{"StringEquals":{"aws:PrincipalTag/to":"a"}}}]`, Allowed},
	} {
		document, err := Parse(`{"Statement":` + c.statements + `}`)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if got := document.Evaluate(request); got != c.want {
			t.Errorf("%s: decision %d, want %d", name, got, c.want)
		}
	}
}

func TestAPartialRequestIsJudgedOnlyByWhatItGives(t *testing.T) {
	request := Request{
		Action: "ec2:CreateTags", Partial: true, Complete: []string{"aws:RequestTag/*"},
		Context: map[string]string{"aws:RequestTag/team": "web"}, Lists: map[string][]string{"aws:TagKeys": {"team", "Name"}, "none": nil},
	}
	for rest, want := range map[string]truth{
		`"Resource":"*"`:                      yes,
		`"Resource":"arn:aws:ec2:*:*:vpc/*"`:  maybe,
		`"NotResource":"arn:aws:s3:::bucket"`: maybe,
		`"NotResource":"*"`:                   no,

		`{"StringEquals":{"aws:RequestTag/team":"web"}}`:                     yes,
		`{"StringEquals":{"aws:RequestTag/team":"${aws:username}"}}`:         maybe,
		`{"StringEquals":{"aws:RequestTag/team":"${aws:RequestTag/other}"}}`: no,
		`{"StringEquals":{"aws:RequestTag/other":"web"}}`:                    no,
		`{"StringEquals":{"aws:ResourceTag/team":"web"}}`:                    maybe,
		`{"StringNotEquals":{"aws:ResourceTag/team":"web"}}`:                 maybe,
		`{"StringEquals":{"aws:SourceVpc":"a","aws:RequestTag/team":"b"}}`:   no,
		`{"StringEqualsIfExists":{"aws:RequestTag/other":"a"}}`:              yes,
		`{"StringEqualsIfExists":{"aws:RequestTag/team":"a"}}`:               no,
		`{"Null":{"aws:RequestTag/team":false,"aws:RequestTag/other":true}}`: yes,
		`{"Null":{"aws:RequestTag/other":"false"}}`:                          no,
		`{"Null":{"aws:ResourceTag/team":"false"}}`:                          maybe,
		`{"ForAllValues:StringEquals":{"aws:TagKeys":["team","Name","a"]}}`:  yes,
		`{"ForAllValues:StringEquals":{"aws:TagKeys":"team"}}`:               no,
		`{"ForAllValues:StringEquals":{"none":"a"}}`:                         yes,
		`{"ForAnyValue:StringNotEquals":{"aws:TagKeys":"team"}}`:             yes,
		`{"ForAnyValue:StringNotEquals":{"none":"a"}}`:                       no,
		`{"NumericEquals":{"aws:RequestTag/team":1}}`:                        maybe,
	} {
		if rest[0] == '{' {
			rest = `"Resource":"*","Condition":` + rest
		}
		for effect, applies := range map[string]bool{"Allow": want != no, "Deny": want == yes} {
			document, err := Parse(`{"Statement":{"Effect":"` + effect + `","Action":"ec2:Create*",` + rest + `}}`)
			if err != nil {
				t.Fatal(err)
			}
			if got := document.Evaluate(request) != Silent; got != applies {
				t.Errorf("%s with %s applies: %t", effect, rest, got)
			}
		}
	}
}
