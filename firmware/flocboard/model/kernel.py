"""One evaluation of a compiled model, in 32-bit integers, allocating nothing.

docs/reference/table-format.md explains the records and the arithmetic, and flocdose.compiler.proof
bounds every step below: change the three together. What shapes the code:

- Viper checks no bounds. Every index is masked here or was checked by flocboard.model.unpack.
- A record is read through a pointer with constant indexes, which costs one instruction a word.
- The unix port loads words without their sign, so signed values are stored plus a bias.
- Chips disagree about shifts of 32 or more, so there are none.
- Only the first two parameters get registers, so they double as the busiest variables. An
  expression is fastest with its compound operand on the left, and a truth test beats a comparison.
- On the RP2040 no jump may pass 2 KB of code.
- A product too wide for a word is made from the high and low parts of one factor.
"""

from flocboard.compat import const, micropython, words
from flocboard.compat import ptr32_at as ptr32

HEAD_BYTES = const(20)
INPUT_BYTES = const(24)
GAUSS_BYTES = const(8)
BELL_BYTES = const(16)

BIAS = const(0x20000000)
SLOPE_BIAS = const(0x80000)
SET_BITS = const(11)  # a rule's word for one input: its slope, then this many bits of set index
SET_MASK = const(2047)
FIRST_SET = const(9)  # the scratch holds 0 for "any", 8 scaled inputs, then each set's exponent
NO_RESULT = const(0x3FFFFFFF)

_X_BIAS = const(0x200000)
_FINE = const(256)
_LOG = const(512)
_NEGLIGIBLE = const(26)  # a rule this many octaves weaker than the strongest is left out


def _lookup_tables() -> ptr32:
    """2^-f in a coarse and a fine factor, then log2(1 + f), the same on every platform."""
    table = words(_LOG + 257)
    power, log = 65535 << 13, 0
    for i in range(256):
        table[i] = (power + 4096) >> 13
        power -= power // 370 + power // 805663 + 1  # times 2^(-1/256)
        table[_FINE + i] = 32768 - ((i * 22683 + 32768) >> 16)
        log += 774541002 // (513 + 2 * i)  # log2(n + 1) - log2(n) = 2 / ((2n + 1) ln 2)
        table[_LOG + 1 + i] = (log + 32) >> 6
    return table


LOOKUP = _lookup_tables()


@micropython.viper
def fuzzify(p: ptr32, n: int, scratch: ptr32, readings: ptr32, lookup: ptr32) -> bool:
    """Scale `n` float32 readings by the records at `p`, and find their Gaussians' exponents.

    False if a reading is NaN.
    """
    at = int(p)
    inputs = n
    valid = True
    scratch[0] = 0  # the exponent of "any"
    scratch[2] = scratch[3] = scratch[6] = scratch[8] = 0  # inputs that may only pad a rule
    slot = FIRST_SET
    i = 0
    while i < inputs:
        p = ptr32(at)
        at += INPUT_BYTES
        bits = readings[i]
        octave = bits >> 23 & 255
        n = bits & 0x7FFFFF
        if octave == 255 and n:
            valid = False

        # Move the mantissa to the input's own binary point.
        n = (n | 0x800000) << 5
        shift = p[1] - octave
        if shift >= 0:
            n = 0 if shift >> 5 else n >> shift
        elif not p[0]:
            n = 1 << 29
        if bits >> 31:
            n = 0 - n

        if p[0]:
            # log2(1 + reading). The point was that of 1.0, and stayed with any larger reading.
            whole = 0
            if shift >= 0:
                n += 1 << 28
            elif n > 0:
                whole -= shift
                if whole < 29:
                    n += 1 << 28 >> whole
            if n < 1:
                n = 1
            whole += 1
            while not n >> 29:
                n <<= 1
                whole -= 1
            index = (n >> 21 & 255) + _LOG
            below = lookup[index]
            n = ((lookup[index + 1] - below) * (n >> 6 & 32767) >> 15) + below + (whole << 22)

        n = n + BIAS - p[2]
        if n > p[3]:
            n = p[3]
        elif n + p[3] < 0:
            n = 0 - p[3]
        n = n << p[4] >> 8
        i += 1
        scratch[i] = n + _X_BIAS

        high = n >> 11
        low = n & 2047
        end = p[5] + slot
        while slot != end:
            p = ptr32(at)
            at += GAUSS_BYTES
            z = (p[0] * low >> 11) + p[0] * high + p[1] - BIAS
            n = z >> 16
            scratch[slot] = ((z & 65535) * n >> 15) + n * n + 1
            slot += 1
    return valid


@micropython.viper
def bells(p: ptr32, n: int, scratch: ptr32, slot: int, coarse: int, lookup: ptr32) -> int:
    """The exponents of the `n` bell sets at `p`, from this slot on. Returns the next slot."""
    at = int(p)
    end = n + slot
    while slot != end:
        p = ptr32(at)
        at += BELL_BYTES
        n = p[0] - (BIAS - _X_BIAS) - scratch[(p[3] >> 4 & 7) + 1]
        if n < 0:
            n = 0 - n
        # The logarithm of the distance, as in fuzzify: a call would cost more than the sum.
        n = n & 0x3FFFFFFF or 1
        whole = 29
        while not n >> 24:
            n <<= 6
            whole -= 6
        while not n >> 29:
            n <<= 1
            whole -= 1
        index = (n >> 21 & 255) + _LOG
        below = lookup[index]
        n = ((lookup[index + 1] - below) * (n >> 6 & 32767) >> 15) + below + (whole << 22)
        n = n + BIAS - p[1] >> 6
        power = p[2] - BIAS
        z = ((n & 2047) * power >> 11) + (n >> 11) * power >> (p[3] & 15)

        # log2(1 + 2^z) is max(z, 0) + log2(1 + 2^-|z|).
        n = z
        if n < 0:
            n = 0 - n
            z = 0
        if not n >> 21:
            n = lookup[n >> 8 & 255] * lookup[(n & 255) + _FINE] >> 11 >> (n >> 16)
            index = (n >> 12) + _LOG
            below = lookup[index]
            z += ((lookup[index + 1] - below) * (n & 4095) >> 12) + below + 32 >> 6
        scratch[slot] = z >> coarse
        slot += 1
    return slot


@micropython.viper
def infer(p: ptr32, scratch: ptr32, at: int, lookup: ptr32) -> int:
    """The weighted average of the rules that start at `at`, for the head at `p`, in counts."""
    p = ptr32(int(p))
    slots = p[1]
    stride = (slots << 2) + 8
    end = p[2] * stride + at
    coarse = p[3]
    point = 16 - coarse
    fraction = (1 << point) - 1

    # Held in locals and unrolled below: a loop over the inputs would double the time of a rule.
    past3 = slots > 3
    past4 = slots > 4
    past6 = slots > 6
    high1, low1 = (scratch[1] >> 11) - 1024, scratch[1] & 2047
    high2, low2 = (scratch[2] >> 11) - 1024, scratch[2] & 2047
    high3, low3 = (scratch[3] >> 11) - 1024, scratch[3] & 2047
    lows = low1 + low2 + low3
    if past3:
        high4, low4 = (scratch[4] >> 11) - 1024, scratch[4] & 2047
        lows += low4
    if past4:
        high5, low5 = (scratch[5] >> 11) - 1024, scratch[5] & 2047
        high6, low6 = (scratch[6] >> 11) - 1024, scratch[6] & 2047
        lows += low5 + low6
    if past6:
        high7, low7 = (scratch[7] >> 11) - 1024, scratch[7] & 2047
        high8, low8 = (scratch[8] >> 11) - 1024, scratch[8] & 2047
        lows += low7 + low8
    biases = lows * (SLOPE_BIAS >> 11) + BIAS  # the low parts meet their slopes still biased

    smallest = 1 << 28  # in whole octaves, of the exponents so far
    weights = 0
    weighted = 0
    while at != end:
        p = ptr32(at)
        at += stride
        e = scratch[p[2] & SET_MASK] + scratch[p[3] & SET_MASK] + scratch[p[4] & SET_MASK] + p[0]
        if past3:
            e = scratch[p[5] & SET_MASK] + e
            if past4:
                e = scratch[p[6] & SET_MASK] + scratch[p[7] & SET_MASK] + e
                if past6:
                    e = scratch[p[8] & SET_MASK] + scratch[p[9] & SET_MASK] + e

        shift = (e >> point) - smallest
        if shift >> 4:  # one cheap test lets most rules past both of these
            if shift >= _NEGLIGIBLE:
                continue
            if shift < 0:
                smallest += shift
                shift = 31 if shift < -31 else 0 - shift
                weights >>= shift
                weighted >>= shift
                shift = 0

        y = (
            ((p[2] >> 15) * low1 + (p[3] >> 15) * low2 + (p[4] >> 15) * low3 >> 7)
            + ((p[2] >> SET_BITS) - SLOPE_BIAS) * high1
            + ((p[3] >> SET_BITS) - SLOPE_BIAS) * high2
            + ((p[4] >> SET_BITS) - SLOPE_BIAS) * high3
            + p[1]
            - biases
        )
        if past3:
            y = ((p[5] >> 15) * low4 >> 7) + ((p[5] >> SET_BITS) - SLOPE_BIAS) * high4 + y
            if past4:
                y = (
                    ((p[6] >> 15) * low5 + (p[7] >> 15) * low6 >> 7)
                    + ((p[6] >> SET_BITS) - SLOPE_BIAS) * high5
                    + ((p[7] >> SET_BITS) - SLOPE_BIAS) * high6
                    + y
                )
                if past6:
                    y = (
                        ((p[8] >> 15) * low7 + (p[9] >> 15) * low8 >> 7)
                        + ((p[8] >> SET_BITS) - SLOPE_BIAS) * high7
                        + ((p[9] >> SET_BITS) - SLOPE_BIAS) * high8
                        + y
                    )

        e = (e & fraction) << coarse
        weight = lookup[e >> 8] * lookup[(e & 255) + _FINE] >> 15
        weights = (weight << 14 >> shift) + weights
        weighted = (((y & 32767) * weight >> 15) + (y >> 15) * weight >> shift) + weighted
        if weights >> 30:
            weights >>= 1
            weighted >>= 1
            smallest -= 1

    weights >>= 14
    if not weights:
        return NO_RESULT
    y = weighted // weights
    return (y << 14) + ((weighted - y * weights) << 14) // weights
