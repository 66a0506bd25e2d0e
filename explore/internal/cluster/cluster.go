// Package cluster works out which Redis Cluster slot a key lives in.
package cluster

import "strings"

const slots = 16384

// Slot is the CRC-16/XMODEM of the key's hash tag, or of the whole key if it has none.
func Slot(key string) int {
	if _, rest, opened := strings.Cut(key, "{"); opened {
		if tag, _, closed := strings.Cut(rest, "}"); closed && tag != "" {
			key = tag
		}
	}
	var crc uint16
	for _, b := range []byte(key) {
		crc ^= uint16(b) << 8
		for range 8 {
			crc = crc<<1 ^ crc>>15*0x1021
		}
	}
	return int(crc % slots)
}

// Split returns two of the keys that live in different slots, if there are any.
func Split(keys []string) (a, b string, differ bool) {
	for _, key := range keys {
		if Slot(key) != Slot(keys[0]) {
			return keys[0], key, true
		}
	}
	return "", "", false
}
