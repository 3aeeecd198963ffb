"""What a part of the controller carries through a reboot, and through a change of settings."""

from flocboard.clock import Timer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.contract.state import Record


class Kept:
    """A part is built whole from the settings, and then recalls what its forerunner knew."""

    KEPT: tuple = ()  # the attributes that are stored. A Timer is stored as its tenths of a second
    LIVE: tuple = ()  # and those that only pass to the part that new settings put in its place

    def kept(self, live: bool = False) -> "Record":
        record = {}
        for name in self.KEPT + self.LIVE if live else self.KEPT:
            value = getattr(self, name)
            record[name] = value.tenths if isinstance(value, Timer) else value
        return record

    def recall(self, record: "Record") -> None:
        """An attribute that the record lacks stays as it was built."""
        for name in self.KEPT + self.LIVE:
            if name not in record:
                continue
            own = getattr(self, name, None)
            if isinstance(own, Timer):
                own.tenths = record[name]
            else:
                setattr(self, name, record[name])

    def take_over(self, forerunner: "Kept") -> None:
        self.recall(forerunner.kept(live=True))
