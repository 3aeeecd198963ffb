"""One evaluation of a compiled model, in 32-bit integers, allocating nothing.

docs/table-format.md explains the records and the arithmetic, and flocdose.compiler.proof bounds
every step below: change the three together. What shapes the code:

- Viper checks no bounds. Every index is masked here or was checked by flocboard.table.
- A record is read through a pointer with constant indexes, which costs one instruction a word.
- The unix port loads words without their sign, so signed values are stored plus a bias.
- Chips disagree about shifts of 32 or more, so there are none.
- A product too wide for a word is made from the high and low parts of one factor.
"""

from flocboard.compat import const, micropython, words
from flocboard.compat import ptr32_at as ptr32

HEAD_BYTES = const(16)
INPUT_BYTES = const(28)
GAUSS_BYTES = const(8)
BELL_BYTES = const(16)

BIAS = const(0x3FFFFFFF)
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
def log2(n: int, lookup: ptr32) -> int:
    """log2(n) with 22 fraction bits, for n below 2^30. Anything below 1 counts as 1."""
    if n < 1:
        return 0
    whole = 29
    step = 16
    while step:
        if n >> (30 - step) == 0:
            n <<= step
            whole -= step
        step >>= 1
    i = _LOG + (n >> 21 & 255)
    below = lookup[i]
    return (whole << 22) + below + ((lookup[i + 1] - below) * (n >> 6 & 32767) >> 15)


@micropython.viper
def fuzzify(at: int, scratch: ptr32, readings: ptr32, lookup: ptr32) -> bool:
    """Scale the float32 readings and find each set's exponent. False if a reading is NaN."""
    p = ptr32(at)
    inputs = p[0]
    coarse = p[3]
    at += HEAD_BYTES
    scratch[0] = 0
    slot = FIRST_SET
    i = 0
    while i < inputs:
        p = ptr32(at)
        at += INPUT_BYTES
        bits = readings[i]
        octave = bits >> 23 & 255
        x = (bits & 0x7FFFFF | 0x800000) << 5
        if octave == 255 and bits & 0x7FFFFF:
            return False

        # Move the mantissa to the input's own binary point.
        shift = p[1] - octave
        if shift > 30:
            x = 0
        elif shift >= 0:
            x >>= shift
        elif not p[0]:
            x = 1 << 29
        if bits >> 31:
            x = 0 - x
        if p[0]:
            # A logarithmic input's point is that of 1.0, and follows any larger reading.
            if shift >= 0:
                x = int(log2(x + (1 << 28), lookup)) - (28 << 22)
            elif x < 0:
                x = -(28 << 22)
            else:
                if shift > -29:
                    x += (1 << 28) >> (0 - shift)
                x = int(log2(x, lookup)) - ((28 + shift) << 22)

        x -= p[2] - BIAS
        if x > p[3]:
            x = p[3]
        elif x + p[3] < 0:
            x = 0 - p[3]
        x = x << p[4] >> 8
        i += 1
        scratch[i] = x + _X_BIAS

        high = x >> 11
        low = x & 2047
        end = slot + p[5]
        bells = p[6]
        while slot < end:
            p = ptr32(at)
            at += GAUSS_BYTES
            z = p[1] - BIAS + p[0] * high + (p[0] * low >> 11)
            n = z >> 16
            scratch[slot] = n * n + (n * (z & 65535) >> 15) + 1
            slot += 1

        end += bells
        while slot < end:
            p = ptr32(at)
            at += BELL_BYTES
            n = p[0] - BIAS - x
            if n < 0:
                n = 0 - n
            n = (int(log2(n, lookup)) - (p[1] - BIAS)) >> 6
            z = p[2] - BIAS
            z = (z * (n >> 11) + (z * (n & 2047) >> 11)) >> (p[3] & 15)
            # log2(1 + 2^z) is max(z, 0) + log2(1 + 2^-|z|).
            n = z
            if z < 0:
                n = 0 - z
                z = 0
            if n >> 16 < 20:
                n = lookup[n >> 8 & 255] * lookup[_FINE + (n & 255)] >> 11 >> (n >> 16 & 31)
                shift = _LOG + (n >> 12 & 255)
                below = lookup[shift]
                z += (below + ((lookup[shift + 1] - below) * (n & 4095) >> 12) + 32) >> 6
            scratch[slot] = z >> coarse
            slot += 1
    return True


@micropython.viper
def infer(at: int, scratch: ptr32, head: int, lookup: ptr32) -> int:
    """The weighted average of the rules that start at `at`, in the output's counts."""
    p = ptr32(head)
    slots = p[1]
    stride = 8 + (slots << 2)
    end = at + p[2] * stride
    coarse = p[3]
    point = 16 - coarse
    fraction = (1 << point) - 1

    # Held in locals and unrolled below: a loop over the inputs would double the time of a rule.
    high1 = (scratch[1] >> 11) - 1024
    high2 = (scratch[2] >> 11) - 1024
    high3 = (scratch[3] >> 11) - 1024
    high4 = (scratch[4] >> 11) - 1024
    high5 = (scratch[5] >> 11) - 1024
    high6 = (scratch[6] >> 11) - 1024
    high7 = (scratch[7] >> 11) - 1024
    high8 = (scratch[8] >> 11) - 1024
    low1 = scratch[1] & 2047
    low2 = scratch[2] & 2047
    low3 = scratch[3] & 2047
    low4 = scratch[4] & 2047
    low5 = scratch[5] & 2047
    low6 = scratch[6] & 2047
    low7 = scratch[7] & 2047
    low8 = scratch[8] & 2047
    past3 = slots > 3
    past4 = slots > 4
    past6 = slots > 6

    smallest = 1 << 28  # in whole octaves, of the exponents so far
    weights = 0
    weighted = 0
    while at != end:
        p = ptr32(at)
        at += stride
        e = p[0] + scratch[p[2] & SET_MASK] + scratch[p[3] & SET_MASK] + scratch[p[4] & SET_MASK]
        if past3:
            e += scratch[p[5] & SET_MASK]
            if past4:
                e += scratch[p[6] & SET_MASK] + scratch[p[7] & SET_MASK]
                if past6:
                    e += scratch[p[8] & SET_MASK] + scratch[p[9] & SET_MASK]

        shift = (e >> point) - smallest
        if shift >= _NEGLIGIBLE:
            continue
        if shift < 0:
            smallest += shift
            shift = 0 - shift
            if shift > 31:
                shift = 31
            weights >>= shift
            weighted >>= shift
            shift = 0

        a = (p[2] >> SET_BITS) - SLOPE_BIAS
        b = (p[3] >> SET_BITS) - SLOPE_BIAS
        c = (p[4] >> SET_BITS) - SLOPE_BIAS
        y = p[1] - BIAS + a * high1 + b * high2 + c * high3
        low = a * low1 + b * low2 + c * low3
        if past3:
            a = (p[5] >> SET_BITS) - SLOPE_BIAS
            y += a * high4
            low += a * low4
            if past4:
                a = (p[6] >> SET_BITS) - SLOPE_BIAS
                b = (p[7] >> SET_BITS) - SLOPE_BIAS
                y += a * high5 + b * high6
                low += a * low5 + b * low6
                if past6:
                    a = (p[8] >> SET_BITS) - SLOPE_BIAS
                    b = (p[9] >> SET_BITS) - SLOPE_BIAS
                    y += a * high7 + b * high8
                    low += a * low7 + b * low8
        y += low >> 11

        e = (e & fraction) << coarse
        weight = lookup[e >> 8] * lookup[_FINE + (e & 255)] >> 15
        weights += weight << 14 >> shift
        weighted += (weight * (y >> 15) + (weight * (y & 32767) >> 15)) >> shift
        if weights >> 30:
            weights >>= 1
            weighted >>= 1
            smallest -= 1

    weights >>= 14
    if not weights:
        return NO_RESULT
    y = weighted // weights
    return (y << 14) + ((weighted - y * weights) << 14) // weights
