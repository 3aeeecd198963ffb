"""The DS3231 battery clock, which keeps UTC here."""

from flocboard.compat import const
from flocboard.quantities import EARLIEST_UNIX_S, LATEST_UNIX_S

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.drivers.interface import I2C

ADDRESS = 0x68
_TIME = const(0x00)  # second, minute, hour, weekday, day, month and year, in BCD
_CONTROL = const(0x0E)  # the status is next
_RUN_ON_BATTERY = b"\x1c\x00"  # the control as at first power, and the stop flag cleared
_STOP_FLAGS = const(0x80)  # in the status: it has stopped. In the control: it will on battery
_DAY_S = const(86400)
_DAYS_TO_2000 = const(10957)


def _days(year: int, month: int, day: int) -> int:
    """Since 2000 began. The chip takes every fourth year for a leap year, which holds to 2099."""
    february = 0 if month <= 2 else 2 if year % 4 else 1
    return 365 * year + (year + 3) // 4 + (367 * month - 362) // 12 - february + day - 1


class Ds3231:
    def __init__(self, i2c: "I2C") -> None:
        self._i2c = i2c

    def read(self) -> int | None:
        """The time, or None if it has been lost. Raises OSError if the chip does not answer."""
        flags, raw = bytearray(2), bytearray(7)
        self._i2c.readfrom_mem_into(ADDRESS, _CONTROL, flags)
        self._i2c.readfrom_mem_into(ADDRESS, _TIME, raw)
        # A data line that is held low reads as zeros, and a chip pulled out part way as ones.
        if max(raw) in (0, 0xFF):
            raise OSError("no clock")
        second, minute, hour, _, day, month, year = [b - 6 * (b >> 4) for b in raw]
        # An hour past 23 is the 12-hour mode, and a month past 12 another century: never ours.
        ours = second < 60 and minute < 60 and hour < 24 and 1 <= day <= 31 and 1 <= month <= 12
        if (flags[0] | flags[1]) & _STOP_FLAGS or not ours:
            return None
        unix_s = (_DAYS_TO_2000 + _days(year, month, day)) * _DAY_S
        unix_s += (hour * 60 + minute) * 60 + second
        return unix_s if EARLIEST_UNIX_S <= unix_s <= LATEST_UNIX_S else None

    def write(self, unix_s: int) -> None:
        days, s = divmod(unix_s - _DAYS_TO_2000 * _DAY_S, _DAY_S)
        year, month = 4 * days // 1461, 12
        while _days(year, month, 1) > days:
            month -= 1
        day = days - _days(year, month, 1) + 1
        fields = (s % 60, s // 60 % 60, s // 3600, (days + 5) % 7 + 1, day, month, year)
        self._i2c.writeto_mem(ADDRESS, _TIME, bytes(n + 6 * (n // 10) for n in fields))
        self._i2c.writeto_mem(ADDRESS, _CONTROL, _RUN_ON_BATTERY)
