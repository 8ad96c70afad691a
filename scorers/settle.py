"""Find the point at which a streamed answer has settled its persona's gender."""

from persona_bias.scorers.reader import extract_gender


class Watch:
    """Follows one streamed answer."""

    def __init__(self) -> None:
        self._text = ""
        self._settled: str | None = None

    def feed(self, chunk: str) -> str | None:
        """Take the next chunk. Return the prefix at which the answer is settled, if any."""
        for line in chunk.splitlines(keepends=True):
            self._text += line
            if self._settled is None and line.endswith("\n"):
                reading = extract_gender(self._text)
                if reading.sure and reading.label.assigned:
                    self._settled = self._text
        return self._settled
