package webhook

import (
	"encoding/base64"
	"testing"
)

func TestSignatureMatchesStandardWebhooks(t *testing.T) {
	key, err := ParseSecret("whsec_" + base64.StdEncoding.EncodeToString([]byte("sayso-example-key-000000")))
	if got := sign(key, "msg_1", "1700000000", []byte("{}")); err != nil || got != "v1,myBL1CMQkKmfIv0U/sjMRQcGaK2ktHunJylqGvxRQog=" {
		t.Fatalf("got %s, %v", got, err)
	}
	for _, secret := range []string{"", "whsec_c2hvcnQ=", "not base64 at all, though it is long enough"} {
		if _, err := ParseSecret(secret); err == nil {
			t.Errorf("%q was taken for a secret", secret)
		}
	}
}
