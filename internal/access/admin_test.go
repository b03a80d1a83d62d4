package access

import (
	"encoding/json"
	"testing"

	"github.com/golang-jwt/jwt/v5"
)

func TestTheAdminClaimDecidesWhoIsAnAdmin(t *testing.T) {
	idp := startMockProvider(t, setOf(publicJWK(1)))
	for _, c := range []struct {
		rule, claims string
		admin        bool
	}{
		{"", `{"scope":"openid admin","":""}`, false},
		{"scope=admin", `{"scope":"openid admin"}`, true},
		{"scope=admin", `{"Scope":"admin"}`, false},
		{"groups=admin", `{"groups":["forum admin"]}`, false},
		{"permissions=land:admin", `{"permissions":["read","land:admin"]}`, true},
		{"permissions=land:admin", `{"scope":"admin land:admin","permissions":[]}`, false},
		{"realm_access.roles=boss", `{"realm_access":{"roles":["player","boss"]}}`, true},
		{"realm_access.roles=boss", `{"realm_access":"boss","roles":["boss"]}`, false},
		{"resource_access.land.example.roles=boss", `{"resource_access":{"land.example":{"roles":["boss"]}}}`, true},
		{"https://example.com/roles=boss", `{"https://example.com/roles":["boss"]}`, true},
		{"a.b=boss", `{"a.b":"player","a":{"b":"boss"}}`, false},
		{"cognito:groups=boss", `{"cognito:groups":["boss"]}`, true},
		{"groups=Land Admins", `{"groups":["Everyone","Land Admins"]}`, true},
		{"groups=Land Admins", `{"groups":["Land","Admins"]}`, false},
		{"groups=cn=boss,dc=example", `{"groups":["cn=boss,dc=example"]}`, true},
		{" roles = boss ", `{"roles":[1,null,{},"boss"]}`, true},
		{"roles=boss", `{"roles":["Boss","bosses",["boss"],{"boss":"boss"}]}`, false},
		{"boss=true", `{"boss":true}`, false},
		{"sub=ada", `{}`, true},
	} {
		config := Config{JWKSURL: idp.url, Issuer: "us", Audience: "land"}
		if c.rule != "" {
			if err := config.AdminClaim.UnmarshalText([]byte(c.rule)); err != nil {
				t.Fatal(err)
			}
		}
		var claims jwt.MapClaims
		if err := json.Unmarshal([]byte(c.claims), &claims); err != nil {
			t.Fatal(err)
		}
		got, err := verifier(t, config).Verify(forge(t, jwt.SigningMethodEdDSA, keyPair(1), claims))
		if err != nil || got.Admin != c.admin {
			t.Errorf("%s with %s: got %v, %v", c.rule, c.claims, got, err)
		}
	}
}

func TestTokensOfTheSecretKeepTheScopeAdmin(t *testing.T) {
	idp := startMockProvider(t, setOf(publicJWK(1)))
	v := verifier(t, Config{Secret: secret, JWKSURL: idp.url, Issuer: "us", Audience: "land",
		AdminClaim: AdminClaim{Name: "roles", Value: "boss"}})
	for claim, admin := range map[string]bool{"scope": true, "roles": false} {
		got, err := v.Verify(forge(t, jwt.SigningMethodHS256, []byte(secret), jwt.MapClaims{claim: "admin boss"}))
		if err != nil || got.Admin != admin {
			t.Errorf("%s: got %v, %v", claim, got, err)
		}
	}
}

func TestAnAdminClaimNeedsANameAndAValue(t *testing.T) {
	for _, text := range []string{"", "admin", "=admin", "roles=", "roles= "} {
		if err := new(AdminClaim).UnmarshalText([]byte(text)); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
