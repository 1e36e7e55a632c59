package console

import (
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"strconv"
	"strings"
)

// A sealer encrypts what a page hands to the browser only to get it back. Text that was sealed
// for one purpose does not open for another.
type sealer struct {
	cipher   cipher.AEAD
	nonceKey []byte
}

func newSealer(secret string) sealer {
	secret = cmp.Or(secret, rand.Text())
	block, _ := aes.NewCipher(sign([]byte(secret), "cipher")) // the key has 32 bytes
	gcm, _ := cipher.NewGCM(block)
	return sealer{gcm, sign([]byte(secret), "nonce")}
}

func sign(key []byte, text string) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

// padding hides the length of a short text, such as a cursor that grows with its number.
const padding = 16

// seal takes its nonce from the text, so a page that has not changed keeps its links.
func (s sealer) seal(purpose, text string) string {
	nonce := sign(s.nonceKey, strconv.Quote(purpose)+text)[:s.cipher.NonceSize()]
	padded := text + strings.Repeat("\x00", max(padding-len(text), 0))
	return base64.RawURLEncoding.EncodeToString(s.cipher.Seal(nonce, nonce, []byte(padded), []byte(purpose)))
}

func (s sealer) open(purpose, text string) (_ string, ok bool) {
	sealed, err := base64.RawURLEncoding.DecodeString(text)
	size := s.cipher.NonceSize()
	if err != nil || len(sealed) < size {
		return "", false
	}
	padded, err := s.cipher.Open(nil, sealed[:size], sealed[size:], []byte(purpose))
	return strings.TrimRight(string(padded), "\x00"), err == nil
}
