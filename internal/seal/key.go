package seal

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
)

type key struct{ aead cipher.AEAD }

// derivationLabel is part of the stored format: with another label, no stored secret would open.
const derivationLabel = "sayso vault"

// derive turns secret keys into encryption keys. It skips an empty one, which is a key that is not set.
func derive(secretKeys []string) (keys []key) {
	for _, secretKey := range secretKeys {
		if secretKey != "" {
			block := must(aes.NewCipher(must(hkdf.Key(sha256.New, []byte(secretKey), nil, derivationLabel, 32))))
			keys = append(keys, key{must(cipher.NewGCMWithRandomNonce(block))})
		}
	}
	return keys
}

func (k key) seal(name string, secret []byte) []byte {
	return k.aead.Seal(nil, nil, secret, []byte(name))
}

func openWithAny(keys []key, name string, sealed []byte) (key, []byte, error) {
	for _, k := range keys {
		if secret, err := k.aead.Open(nil, nil, sealed, []byte(name)); err == nil {
			return k, secret, nil
		}
	}
	return key{}, nil, ErrWrongKey
}

// must is for calls that fail only when given a wrong key size, and the size here is a constant.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
