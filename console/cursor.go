package console

import (
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"strings"
)

// A cursorSeal encrypts the cursors of lists. A store numbers its entries across all
// namespaces, so two plain cursors would tell how many the others created in between.
type cursorSeal struct {
	cipher   cipher.AEAD
	nonceKey []byte
}

func newCursorSeal(secret string) cursorSeal {
	secret = cmp.Or(secret, rand.Text())
	block, _ := aes.NewCipher(sign([]byte(secret), "cursor")) // the key has 32 bytes
	gcm, _ := cipher.NewGCM(block)
	return cursorSeal{gcm, sign([]byte(secret), "nonce")}
}

func sign(key []byte, text string) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

// paddedCursor hides the length of a cursor, which grows with its number.
const paddedCursor = 16

// seal takes its nonce from the cursor, so a page that has not changed keeps its links.
func (s cursorSeal) seal(cursor string) string {
	nonce := sign(s.nonceKey, cursor)[:s.cipher.NonceSize()]
	padded := cursor + strings.Repeat("\x00", max(paddedCursor-len(cursor), 0))
	return base64.RawURLEncoding.EncodeToString(s.cipher.Seal(nonce, nonce, []byte(padded), nil))
}

func (s cursorSeal) open(text string) (cursor string, ok bool) {
	sealed, err := base64.RawURLEncoding.DecodeString(text)
	size := s.cipher.NonceSize()
	if err != nil || len(sealed) < size {
		return "", false
	}
	padded, err := s.cipher.Open(nil, sealed[:size], sealed[size:], nil)
	return strings.TrimRight(string(padded), "\x00"), err == nil
}
