package vault

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
)

type key struct{ aead cipher.AEAD }

// derive passes over empty keys, which stand for ones that are not set.
func derive(secretKeys []string) (keys []key) {
	for _, secretKey := range secretKeys {
		if secretKey != "" {
			block := must(aes.NewCipher(must(hkdf.Key(sha256.New, []byte(secretKey), nil, "sayso vault", 32))))
			keys = append(keys, key{must(cipher.NewGCMWithRandomNonce(block))})
		}
	}
	return keys
}

func (k key) seal(owner string, secret []byte) []byte {
	return k.aead.Seal(nil, nil, secret, []byte(owner))
}

func openWithAny(keys []key, owner string, sealed []byte) (key, []byte, error) {
	for _, k := range keys {
		if secret, err := k.aead.Open(nil, nil, sealed, []byte(owner)); err == nil {
			return k, secret, nil
		}
	}
	return key{}, nil, ErrWrongKey
}

// must is for calls that fail only on a size, which is constant here.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
